"""The public data that the shipped model may learn from. The model card credits each part."""

import csv
import gzip
from collections import Counter
from dataclasses import replace
from pathlib import Path

from sightword.readers import read
from sightword.records import Picture
from sightword.training import tables
from sightword.training.wordnet import WordNet
from sightword.words.phrases import English

# One in so many photos of objects is never trained on, so that `specific` can be measured.
HELD_OUT = 4
MODEL_LABELLED = "model-labelled"


class Sources:
    """Attributes:
    coco, figures, boxes: pictures with people's words.
    model_labelled: pictures with nouns from our own tables.
    descriptions: labels without pictures, each source with how often to draw one of its rows.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # COCO's 80 classes are too coarse to steer the detectors by.
        scenes = [replace(p, labels={}) for p in self._read("photos/coco-train.jsonl")]
        self.coco = [photo for photo in scenes if photo.caption]
        textbooks = self._read("figures/textbooks-described.jsonl.gz")
        self.figures = [figure for figure in textbooks if figure.image]
        self.boxes = self._read("photos/manynames.jsonl")
        objects = self._read("photos/objects-train.jsonl")
        del objects[::HELD_OUT]
        self.model_labelled = _with_nouns(objects, "object-nouns", 2)
        self.model_labelled += _with_nouns(scenes, "scene-nouns", 3)
        coco = self._read("captions/coco.jsonl.gz")
        alt_texts = [figure for figure in textbooks if not figure.image]
        self.descriptions = [
            ([photo for photo in coco if len(photo.captions) > 1], 3.7),
            ([photo for photo in coco if len(photo.captions) == 1], 0.7),
            (self._read("captions/conceptual.jsonl.gz"), 0.7),
            (alt_texts + self._read("figures/wikipedia-described.jsonl.gz"), 1.0),
            (self._read("captions/manynames.jsonl.gz"), 0.7),
        ]

    def _read(self, name: str) -> list[Picture]:
        return list(read(self._folder / name))

    def lines(self, name: str) -> list[str]:
        text = gzip.decompress((self._folder / name).read_bytes()).decode()
        return [line for line in text.split("\n") if line]

    def kind(self, pictures: list[Picture]) -> list[str]:
        """The kind of each, or "mixed"."""
        other = {figure: row[0] for row in tables.rows("figure-kinds", ",") for figure in row[1:]}
        return [other.get(str(picture.id), "photo") for picture in pictures]

    def usage(self, english: English, wordnet: WordNet) -> Counter[str]:
        """The words that people are known to use."""
        texts = [
            text
            for pictures, _ in self.descriptions
            for picture in pictures
            for text in ([picture.labels["alt"]] if "alt" in picture.labels else picture.captions)
        ]
        usage = Counter(
            noun for nouns in english.noun_phrases(texts, wordnet.senses) for noun in nouns
        )
        names = self.lines("words/visual-genome-names.tsv.gz")[1:]
        usage.update(
            n for _, n, count in csv.reader(names, "excel-tab", quoting=3) if int(count) > 1
        )
        for table in ("lancaster", "wikipedia-vital-titles"):
            usage.update(
                row[0].lower() for row in csv.reader(self.lines(f"words/{table}.csv.gz")[1:])
            )
        return usage


def _with_nouns(photos: list[Picture], table: str, describers: int) -> list[Picture]:
    """The photos that the table lists. Its lists are as long as so many captions' nouns."""
    nouns = {row[0]: row[1:] for row in tables.rows(table, ",")}
    return [
        replace(
            photo,
            caption=["-"] * describers,
            labels={**photo.labels, "nouns": nouns[photo.id]},
            origin=MODEL_LABELLED,
        )
        for photo in photos
        if photo.id in nouns
    ]
