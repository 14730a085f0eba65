"""Builds the shipped model: python -m sightword.training.default --data DIR"""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

from sightword.arrays import Floats, log_sum_exp, unit
from sightword.catalogue import (
    FROM_PICTURE,
    MOST_FREQUENT,
    catalogue,
    compared,
    gain_summary,
)
from sightword.errors import InputError
from sightword.labels import Labelled, read_labelled
from sightword.model import DEFAULT, Model, save_model, stored_vectors
from sightword.naming.concepts import PRESENT, likeness_classifier, sum_by
from sightword.naming.examples import Examples, joined
from sightword.naming.knowledge import Knowledge
from sightword.naming.method import Method
from sightword.naming.namer import NamingModel
from sightword.naming.sightings import present
from sightword.naming.vocabulary import outsider_features
from sightword.progress import say
from sightword.ranking.ranker import Ranker, SecondOpinion
from sightword.records import Picture
from sightword.training.choice import chances
from sightword.training.concepts import text_detectors, with_labelled_concepts
from sightword.training.english import build_english
from sightword.training.gain import by_frequency
from sightword.training.kinds import fit_kinds
from sightword.training.lexicon import build_lexicon
from sightword.training.naming import FEATURES, PROPOSING, adapted, remembering, taught, untrained
from sightword.training.ranking import Rows, by_feature, fit_network_ranker
from sightword.training.recipe import CrossFitted, Recipe, cross_fitted
from sightword.training.scoring import scored, terms_of_model
from sightword.training.sources import MODEL_LABELLED, Sources
from sightword.training.standins import StandIns
from sightword.training.text.default import train_concreteness, train_visibility
from sightword.training.text.sources import TextSources
from sightword.training.text.teacher import Teacher
from sightword.training.text.words import build_words
from sightword.training.wikidata import build_wikidata
from sightword.training.wordnet import DEBIAN_FOLDER, WordNet
from sightword.vision.recipe import prompt
from sightword.vision.store import text_embeddings
from sightword.words.glossary import Glossary
from sightword.words.lexicon import Lexicon
from sightword.words.phrases import English

# Captioned photos show few kinds of thing, so a ranker fitted to them trusts familiar words too
# much. This speaks for whatever stands out to the encoder, the more so in a whole picture unlike
# those. It stays under `MIN_SCORE`: a guess may fill a long list, but is not shown unasked.
SECOND_OPINION = SecondOpinion(
    {"surprise": 1.3, "mass": 0.15, "familiar": -6.0, "boxed": -6.0}, bias=-1.7, ceiling=0.499
)
STEPS, FOLDS, REHEARSAL = 900, 5, 12_000
# `visible` speaks of five describers. The few pictures that had five count this many times.
FULLY_DESCRIBED = 3
BUILT = ("naming", "words", "visibility", "wikidata")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/development.md")
    parser.add_argument("--wordnet", type=Path, default=DEBIAN_FOLDER)
    parser.add_argument("-o", "--output", type=Path, default=DEFAULT)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encode-again", action="store_true", help="reuse no shipped text vector")
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=BUILT,
        default=BUILT,
        help="those to build; the others are copied from the shipped model",
    )
    arguments = parser.parse_args()
    shipped, texts = Model(), TextSources(arguments.data)
    parts: dict[str, Any] = {}

    def random() -> np.random.Generator:
        """A new one for each part, so that it comes out the same when it is built alone."""
        return np.random.default_rng(arguments.seed)

    if "naming" in arguments.parts:
        parts["english"], parts["naming"] = _build_naming(arguments, random())
    english = parts.get("english") or shipped.english
    if "words" in arguments.parts:
        say("Compiling the word table and the dictionary")
        parts["words"] = build_words(
            arguments.wordnet, english, texts.sensory(), texts.documents(), Teacher()
        )
    if {"words", "visibility"} & set(arguments.parts):
        say("Learning concreteness and visible terms")
        words = Glossary(english, parts["words"]) if "words" in parts else shipped.glossary
        parts["concreteness"] = train_concreteness(texts, words, random())
        naming = parts.get("naming") or shipped.naming
        parts["visibility"] = train_visibility(
            texts, words, parts["concreteness"], naming, random()
        )
    if "wikidata" in arguments.parts:
        links = Sources(arguments.data).lines("words/oewn-wikidata.tsv.gz")
        parts["wikidata"] = build_wikidata(WordNet(arguments.wordnet), links)
    save_model(arguments.output, parts, shipped)
    say(f"Wrote {arguments.output}")


def _build_naming(
    arguments: argparse.Namespace, random: np.random.Generator
) -> tuple[English, NamingModel]:
    sources, wordnet = Sources(arguments.data), WordNet(arguments.wordnet)
    say("Training the part-of-speech tagger")
    english = build_english(wordnet, sources.lines("words/tagged-text.txt.gz"))
    say("Compiling the lexicon")
    classes, more = (
        [line.removeprefix("n") for line in sources.lines(f"words/imagenet-{size}-synsets.txt.gz")]
        for size in ("12k", "21k")
    )
    lexicon = build_lexicon(wordnet, classes, more, sources.usage(english, wordnet))
    of_concepts, of_names = ({}, {}) if arguments.encode_again else stored_vectors(DEFAULT)
    concept_vectors = _vectors(
        lexicon.concepts[: lexicon.detectable], of_concepts, lambda c: _prompts(c, lexicon, wordnet)
    )
    name_vectors = _vectors(lexicon.names, of_names, lambda name: [name])
    fitted = train_naming(sources, english, lexicon, concept_vectors, name_vectors, random)
    _report(fitted)
    return english, fitted.model


def train_naming(
    sources: Sources,
    english: English,
    lexicon: Lexicon,
    concept_vectors: Floats,
    name_vectors: Floats,
    random: np.random.Generator,
) -> CrossFitted:
    def labelled(pictures: list[Picture]) -> Labelled:
        result = read_labelled(pictures, english, lexicon)
        if result.errors:
            raise InputError(result.errors[0])
        return result

    say("Reading pictures and captions")
    photos = labelled(sources.coco + sources.figures + sources.boxes + sources.model_labelled)
    pictures = photos.examples(lexicon)
    parts = [labelled(rows) for rows, _ in sources.descriptions]
    # Their vectors are made up as they are drawn.
    captions = joined([replace(p, vectors=p.vectors[:, :0]).examples(lexicon) for p in parts])
    weights = np.repeat([weight for _, weight in sources.descriptions], list(map(len, parts)))
    shares = np.cumsum(weights / weights.sum())[:-1]

    mean = pictures.vectors.mean(axis=0)
    detectors = text_detectors(lexicon, concept_vectors, mean)
    start = untrained(
        lexicon, detectors, likeness_classifier(name_vectors, mean), pictures.vectors, mean
    )

    def learn(seen: Labelled) -> Knowledge:
        # The stand-ins learn from pictures too, so each fold needs its own.
        examples = seen.examples(lexicon)
        standins = StandIns(start, examples, random)

        def draw(count: int) -> Examples:
            rows = np.searchsorted(shares, random.random(count))
            return standins.with_objects(standins.pictured(captions[rows]))

        knowledge = taught(start, draw, captions.counts(len(lexicon.names)), STEPS, random)
        knowledge = with_labelled_concepts(knowledge, examples, random)
        knowledge = adapted(knowledge, examples, draw(REHEARSAL), standins, random)
        return remembering(knowledge, examples, random)

    def rank(rows: Rows | None, _: Knowledge) -> Ranker:
        assert rows is not None
        is_full = (rows.offsets == 0) & (rows.features["boxed"] == 0)
        rows = rows[np.repeat(np.arange(len(rows)), np.where(is_full, FULLY_DESCRIBED, 1))]
        return replace(fit_network_ranker(rows, random), second=SECOND_OPINION)

    kinds = np.array(sources.kind([row.picture for row in photos.rows]))
    clear = (kinds != "mixed") & ~pictures.boxed
    standins = StandIns(start, pictures, random)
    unranked = NamingModel(
        Method(start, PROPOSING, by_feature("direct probability")),
        _fit_outsiders(start, pictures[(pictures.describers > 1) & ~pictures.boxed], random),
        fit_kinds(pictures.vectors[clear], kinds[clear].tolist(), standins, start.space),
    )
    say("Learning names")
    recipe = Recipe(PROPOSING, FEATURES, learn, rank)
    return cross_fitted(recipe, unranked, photos, random, FOLDS, tested=FOLDS)


def _report(fitted: CrossFitted) -> None:
    """Each source's figures, cross-validated by photo."""
    terms, truth = defaultdict(list), defaultdict(list)
    for held, model in fitted.held_out:
        ranked = terms_of_model(model, held.examples(model.method.knowledge.lexicon))
        for labels, own in zip(held.rows, ranked, strict=True):
            source = Path(str(labels.picture.origin).rpartition(",")[0]).name
            terms[source].append(own)
            truth[source].append(labels)
    # Model-labelled rows come from no file, and are not scored.
    figures = {name: scored(terms[name], truth[name]).summary() for name in sorted(terms) if name}
    for name, values in (figures | {"name choice": _choice_gain(fitted)}).items():
        say(f"{name}: " + ", ".join(f"{key} {value:.3g}" for key, value in values.items()))


def _choice_gain(fitted: CrossFitted) -> dict[str, float]:
    """Section 5.1 on people's words: each fold's name choice against the others' commonest name."""
    parts, chosen = [], []
    for held, model in fitted.held_out:
        knowledge = model.method.knowledge
        held = held[np.array([row.picture.origin != MODEL_LABELLED for row in held.rows])]
        parts.append(present(knowledge, held.examples(knowledge.lexicon), PRESENT).described)
        chosen.append(chances(knowledge.choice, knowledge.lexicon, parts[-1]))
    seen, folds = reduce(add, parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))
    scores = {MOST_FREQUENT: by_frequency(knowledge, seen, folds), FROM_PICTURE: np.vstack(chosen)}
    return gain_summary(compared(catalogue(knowledge.lexicon, seen, scores)), FROM_PICTURE)


def _vectors(
    keys: Sequence[str], stored: Mapping[str, Floats], texts: Callable[[str], list[str]]
) -> Floats:
    """For each key the mean vector of its texts. Reuse keeps the largest file steady in git."""
    missing = {key: texts(key) for key in keys if key not in stored}
    vectors = iter(text_embeddings([prompt(text) for some in missing.values() for text in some]))
    new = {
        key: unit(np.sum([next(vectors) for _ in some], axis=0)) for key, some in missing.items()
    }
    return np.stack([stored[key] if key in stored else new[key] for key in keys])


def _prompts(concept: str, lexicon: Lexicon, wordnet: WordNet) -> list[str]:
    """Parent and gloss tell the bird "crane" from the machine."""
    synset, word = wordnet.synsets[concept], lexicon.lemmas[lexicon.concept_index[concept]][0]
    gloss = re.sub(r"^\([^)]*\)\s*", "", synset.gloss)
    return [word, f"{word}, a kind of {synset.parents[0].lemmas[0]}", f"{word}: {gloss}"]


def _fit_outsiders(knowledge: Knowledge, pictures: Examples, random: np.random.Generator) -> Ranker:
    """Treat each everyday name in turn as if the lexicon lacked it."""
    logits = knowledge.likeness.logits(pictures.vectors).astype(np.float64)
    everyday, total = np.flatnonzero(knowledge.lexicon.everyday), log_sum_exp(logits)
    rivals = total + np.log1p(1e-12 - np.exp(logits[:, everyday] - total))
    vectors = knowledge.likeness.vectors[everyday]
    features = outsider_features(knowledge, pictures.vectors, vectors, rivals)
    near = features["odds"] > -6  # the others would teach only that most words do not apply
    # As in a vocabulary, a term is right under any name for it or for a kind of it.
    lexicon = knowledge.lexicon
    said = lexicon.above[lexicon.senses[pictures.names, 0]]
    counts = sum_by(said, pictures.listed[..., None], len(lexicon.concepts))
    targets = np.minimum(counts[:, lexicon.senses[everyday, 0]], 1)
    offsets = np.broadcast_to(pictures.offset, near.shape)
    kept = {name: values[near] for name, values in features.items()}
    rows = Rows(kept, targets[near], offsets[near])
    return fit_network_ranker(rows, random, hidden=())


if __name__ == "__main__":
    main()
