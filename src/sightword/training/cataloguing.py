"""Gathers a catalogue: from labelled pictures, or from a model alone."""

from dataclasses import replace

import numpy as np

from sightword.catalogue import (
    BY_SVM,
    FROM_PICTURE,
    MOST_FREQUENT,
    SURELY_PRESENT,
    Entry,
    catalogue,
    compared,
)
from sightword.labels import Labelled
from sightword.naming.concepts import PRESENT
from sightword.naming.examples import folds_by_photo, unlabelled
from sightword.naming.knowledge import Knowledge
from sightword.naming.sightings import present, sighted
from sightword.parallel import batched
from sightword.training.choice import chances
from sightword.training.gain import FOLDS, cross_validated
from sightword.training.new_words import new_words, with_words
from sightword.training.per_concept import nested_choices
from sightword.training.standins import StandIns
from sightword.words.lexicon import NONE
from sightword.words.phrases import English

# Made-up pictures of each concept, for a model's own catalogue.
DRAWS = 32


def of_pictures(
    knowledge: Knowledge,
    english: English,
    labelled: Labelled,
    random: np.random.Generator,
    as_the_paper: bool = False,
) -> list[Entry]:
    """The names that people used, in rows that all have a picture and nouns.

    `as_the_paper` is section 5.1: its threshold, its SVMs, and only concepts with a choice.
    """
    if not len(labelled):
        return []
    words = new_words(knowledge.lexicon, english, labelled, ())
    knowledge = with_words(knowledge, english, labelled, words)
    lexicon = knowledge.lexicon
    threshold = PRESENT if as_the_paper else SURELY_PRESENT
    seen = present(knowledge, labelled.examples(lexicon), threshold).described
    if not len(seen):
        return []
    folds = folds_by_photo(seen.photos, FOLDS, random)
    scores = cross_validated(knowledge, seen, folds, random)
    entries = catalogue(lexicon, seen, scores)
    if as_the_paper:
        wanted = np.isin(
            seen.concepts, [lexicon.concept_index[e.concept] for e in compared(entries)]
        )
        seen, scores = seen[wanted], {way: values[wanted] for way, values in scores.items()}
        entries = catalogue(
            lexicon, seen, scores | {BY_SVM: nested_choices(seen, folds[wanted], random)}
        )
    # With one name there is nothing to choose, and a few photos would not teach that.
    return [
        replace(entry, accuracy=dict.fromkeys(entry.accuracy, entry.accuracy[MOST_FREQUENT]))
        if len(entry.names) == 1
        else entry
        for entry in entries
    ]


def of_model(knowledge: Knowledge, random: np.random.Generator) -> list[Entry]:
    """The names that the model would choose for made-up pictures of each concept. Accuracies are
    those that the model expects of itself."""
    lexicon, standins = knowledge.lexicon, StandIns(knowledge, knowledge.pictures, random)
    entries = []
    for some in batched(np.flatnonzero(lexicon.traces[:, 0] != NONE), 500):
        concepts = np.repeat(some, DRAWS)
        made_up = unlabelled(standins.for_concepts(concepts))
        seen = sighted(knowledge, made_up, np.arange(len(concepts)), concepts)
        chosen = chances(knowledge.choice, lexicon, seen)
        usual = np.repeat(chosen.reshape(len(some), DRAWS, -1).mean(axis=1), DRAWS, axis=0)
        entries += catalogue(
            lexicon, replace(seen, uses=chosen), {MOST_FREQUENT: usual, FROM_PICTURE: chosen}
        )
    return [
        replace(entry, photos=0, names=[replace(name, examples=[]) for name in entry.names])
        for entry in sorted(entries, key=lambda entry: entry.concept)
    ]
