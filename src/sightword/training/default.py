"""Builds the shipped model: python -m sightword.training.default --data DIR"""

import argparse
import csv
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sightword.arrays import Floats, log_sum_exp, unit
from sightword.errors import InputError
from sightword.model import DEFAULT, save_model
from sightword.naming.concepts import likeness_classifier
from sightword.naming.evidence import Proposer
from sightword.naming.namer import NamingModel
from sightword.naming.vocabulary import outsider_features
from sightword.progress import say
from sightword.ranking.ranker import Ranker
from sightword.records import Picture
from sightword.training import tables
from sightword.training.concepts import text_detectors
from sightword.training.english import build_english
from sightword.training.examples import Examples, caption_nouns, caption_vectors, joined, labelled
from sightword.training.kinds import fit_kinds
from sightword.training.lexicon import build_lexicon
from sightword.training.naming import NamingTrainer, ranking_rows
from sightword.training.ranking import fit_ranker
from sightword.training.standins import StandIns, lone_objects
from sightword.training.wordnet import DEBIAN_FOLDER, WordNet
from sightword.vision.recipe import prompt
from sightword.vision.store import picture_embeddings, text_embeddings
from sightword.words.lexicon import NONE, Lexicon
from sightword.words.phrases import English

# Captioned photos show few kinds of thing, so a ranker fitted to them trusts familiar words too
# much and would call a boar "bear". These weights give the encoder's own judgement the last word.
LEANING = {"everyday likeness": 0.25, "surprise": 0.1, "own share": 2.0}

# One in so many photos of objects is never trained on, so that `specific` can be measured.
HELD_OUT = 4

Captions = list[list[str]]


class Sources:
    """The public data that the shipped model may learn from. The model card credits each part."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        coco = [row["caption"] for row in self.rows("captions/coco.jsonl.gz")]
        textbooks = self.rows("figures/textbooks-described.jsonl.gz")
        unpictured = [row for row in textbooks if "image" not in row]
        unpictured += self.rows("figures/wikipedia-described.jsonl.gz")
        # Captions without pictures, and how often to draw each.
        self.captions: list[tuple[Captions, float]] = [
            ([texts for texts in coco if len(texts) > 1], 2.0),
            ([texts for texts in coco if len(texts) == 1], 0.7),
            ([[row["caption"]] for row in self.rows("captions/conceptual.jsonl.gz")], 0.7),
            ([[row["alt"]] for row in unpictured], 1.0),
        ]
        self.coco = [row for row in self.rows("photos/coco-train.jsonl") if row.get("caption")]
        self.figures = [row for row in textbooks if "image" in row]
        objects = self.rows("photos/objects-train.jsonl")
        self.objects = [row for number, row in enumerate(objects) if number % HELD_OUT]

    def lines(self, name: str) -> list[str]:
        content = (self.folder / name).read_bytes()
        text = (gzip.decompress(content) if name.endswith(".gz") else content).decode()
        return [line for line in text.split("\n") if line]

    def rows(self, name: str) -> list[dict[str, Any]]:
        rows = [json.loads(line) for line in self.lines(name)]
        for row in rows:
            if "image" in row:
                row["image"] = (self.folder / name).parent / row["image"]
        return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/training.md")
    parser.add_argument("--wordnet", type=Path, default=DEBIAN_FOLDER)
    parser.add_argument("-o", "--output", type=Path, default=DEFAULT)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    sources, wordnet = Sources(arguments.data), WordNet(arguments.wordnet)
    say("Training the part-of-speech tagger")
    english = build_english(wordnet, sources.lines("words/tagged-text.txt.gz"))
    say("Compiling the lexicon")
    classes, more = (
        [line.removeprefix("n") for line in sources.lines(f"words/imagenet-{size}-synsets.txt.gz")]
        for size in ("12k", "21k")
    )
    lexicon = build_lexicon(wordnet, classes, more, _usage(sources, english, wordnet))
    random = np.random.default_rng(arguments.seed)
    naming = train_naming(sources, english, lexicon, _concept_vectors(lexicon, wordnet), random)
    save_model(arguments.output, naming, english)
    say(f"Wrote {arguments.output}")


def train_naming(
    sources: Sources,
    english: English,
    lexicon: Lexicon,
    concept_vectors: Floats,
    random: np.random.Generator,
) -> NamingModel:
    def described(vectors: Floats, captions: Captions) -> Examples:
        nouns = caption_nouns(captions, english, lexicon.names)
        return labelled(lexicon, vectors, nouns, [len(texts) for texts in captions])

    say("Encoding pictures and captions")
    captions = [row["caption"] for row in sources.coco] + [[row["alt"]] for row in sources.figures]
    paired = described(_embedded(sources.coco + sources.figures), captions)
    listed = {row[0]: row[1:] for row in tables.rows("object-nouns", ",")}
    nouns = [listed[row["id"]] for row in sources.objects]
    # These lists are as long as the nouns of two captions.
    objects = labelled(lexicon, _embedded(sources.objects), nouns, [2] * len(nouns))
    classes = [lexicon.concept_index.get(row["concepts"][0], NONE) for row in sources.objects]
    pictures = joined([paired, replace(objects, concepts=np.array(classes))])
    standins = StandIns(
        [(described(caption_vectors(texts), texts), share) for texts, share in sources.captions],
        lone_objects(lexicon, concept_vectors),
        caption_vectors(captions),
        paired.vectors,
        random,
    )
    mean = pictures.vectors.mean(axis=0)
    likeness = likeness_classifier(text_embeddings([prompt(n) for n in lexicon.names]), mean)
    detectors = text_detectors(lexicon, concept_vectors, mean)

    say("Learning names from captions")
    trainer = NamingTrainer(lexicon, detectors, likeness, pictures, standins, random)
    start = trainer.from_captions()
    say("Learning names from pictures")
    proposer = trainer.adapted(start, pictures)
    rows = ranking_rows(trainer.held_out(start), pictures)
    ranker = fit_ranker(*rows, random, leaning=LEANING)

    kinds = (
        ["photo"] * len(sources.coco) + _figure_kinds(sources.figures) + ["photo"] * len(objects)
    )
    clear = np.array(kinds) != "mixed"
    return NamingModel(
        proposer,
        ranker,
        _fit_outsiders(proposer, pictures[pictures.describers > 1], random),
        fit_kinds(
            pictures.vectors[clear], np.array(kinds)[clear].tolist(), standins, proposer.space
        ),
    )


def _usage(sources: Sources, english: English, wordnet: WordNet) -> Counter[str]:
    """The words that people are known to use."""
    usage: Counter[str] = Counter()
    for captions, _ in sources.captions:
        usage.update(n for row in caption_nouns(captions, english, wordnet.senses) for n in row)
    names = csv.reader(
        sources.lines("words/visual-genome-names.tsv.gz")[1:], "excel-tab", quoting=3
    )
    usage.update(name for _, name, count in names if int(count) > 1)
    for table in ("lancaster", "wikipedia-vital-titles"):
        usage.update(
            row[0].lower() for row in csv.reader(sources.lines(f"words/{table}.csv.gz")[1:])
        )
    return usage


def _concept_vectors(lexicon: Lexicon, wordnet: WordNet) -> Floats:
    """The mean of three prompts. Parent and gloss tell the bird "crane" from the machine."""
    prompts = []
    for concept, lemmas in zip(
        lexicon.concepts[: lexicon.detectable], lexicon.lemmas, strict=False
    ):
        synset, word = wordnet.synsets[concept], lemmas[0]
        gloss = re.sub(r"^\([^)]*\)\s*", "", synset.gloss)
        prompts += [word, f"{word}, a kind of {synset.parents[0].lemmas[0]}", f"{word}: {gloss}"]
    vectors = text_embeddings([prompt(text) for text in prompts])
    return unit(vectors.reshape(lexicon.detectable, 3, -1).sum(axis=1))


def _embedded(rows: Iterable[dict[str, Any]]) -> Floats:
    vectors, errors = picture_embeddings([Picture(row["image"]) for row in rows])
    if errors:
        raise InputError(next(iter(errors.values())))
    return vectors


def _figure_kinds(figures: Sequence[dict[str, Any]]) -> list[str]:
    other = {figure: row[0] for row in tables.rows("figure-kinds", ",") for figure in row[1:]}
    return [other.get(row["id"], "photo") for row in figures]


def _fit_outsiders(proposer: Proposer, pictures: Examples, random: np.random.Generator) -> Ranker:
    """Treat each everyday name in turn as if the lexicon lacked it."""
    logits = proposer.likeness.logits(pictures.vectors).astype(np.float64)
    everyday, total = proposer.lexicon.everyday, log_sum_exp(logits)
    rivals = total + np.log1p(1e-12 - np.exp(logits[:, :everyday] - total))
    vectors = proposer.likeness.vectors[:everyday]
    features = outsider_features(proposer, pictures.vectors, vectors, rivals)
    near = features["odds"] > -6  # the others would teach only that most words do not apply
    targets = pictures.names[:, :everyday].toarray()[near]
    features = {name: values[near] for name, values in features.items()}
    return fit_ranker(features, targets, np.zeros_like(targets), random, hidden=())


if __name__ == "__main__":
    main()
