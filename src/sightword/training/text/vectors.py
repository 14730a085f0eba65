"""Trains word vectors on a collection's own text, for the caption-similarity feature."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sightword.arrays import Floats, unit
from sightword.parallel import batched
from sightword.training.context import train_bags
from sightword.visibility.corpus import OwnVectors
from sightword.words import glossary
from sightword.words.glossary import Glossary
from sightword.words.lexicon import NONE
from sightword.words.passages import Passages
from sightword.words.vectors import packed

MOST_WORDS, LEAST_USES, LEAST_WORDS = 6000, 5, 50
BAG, BATCH, MOST_STEPS = 12, 256, 600


def fit_vectors(
    texts: Sequence[str], words: Glossary, random: np.random.Generator
) -> OwnVectors | None:
    """A continuous bag of words over runs of twelve. It starts from the general vectors, so a
    small collection moves them little, and the words that it seldom uses keep theirs."""
    numbers: dict[str, int] = {}
    stream: list[int] = []
    for batch in batched(texts, 200):
        passages = Passages(batch, words)
        is_kept = ~passages.has(glossary.NO_TERM) & passages.is_english[passages.text]
        lemmas = (passages.lemmas[word] for word in passages.ids[is_kept].tolist())
        stream += (numbers.setdefault(lemma, len(numbers)) for lemma in lemmas)
    common = [
        (n, count) for n, count in Counter(stream).most_common(MOST_WORDS) if count >= LEAST_USES
    ]
    if len(common) < LEAST_WORDS:
        return None
    chosen, counts = np.array(common).T
    row_of = np.full(len(numbers), NONE)
    row_of[chosen] = np.arange(len(chosen))
    rows = row_of[stream][row_of[stream] != NONE]
    lemmas_by_number = list(numbers)
    own = [lemmas_by_number[number] for number in chosen.tolist()]
    general = words.table.vectors(own, np.array([words.entry(word).row for word in own]))

    def bags() -> Floats:
        starts = random.integers(len(rows) - BAG, size=(BATCH, 1))
        drawn = np.zeros((BATCH, len(own)), np.float32)
        drawn[np.arange(BATCH)[:, None], rows[starts + np.arange(BAG)]] = 1
        return drawn

    # At this length a start is already a fair predictor, and is not swept away in the first steps.
    inputs, outputs = 4 * general, 4 * general
    bias = np.log(counts * BAG / (2 * len(rows))).astype(np.float32)
    steps = int(np.clip(2 * len(rows) // (BAG * BATCH), 5, MOST_STEPS))
    train_bags([inputs, outputs, bias], bags, steps, 0.004, 0, random)
    return OwnVectors(own, packed(unit(inputs)))
