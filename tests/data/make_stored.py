"""Stores small samples of this version's formats: python tests/data/make_stored.py PHOTOS

Run it once for each new format, and never change an earlier sample. PHOTOS is a new folder,
whose path the library will hold.
"""

import json
import shutil
import sqlite3
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from sightword import Library, model
from sightword.library import database
from sightword.naming.concepts import likeness_classifier
from sightword.training.concepts import text_detectors
from sightword.training.naming import untrained
from sightword.training.ranking import by_feature
from sightword.words.lexicon import NONE, Lexicon

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "examples"


def flat_lexicon(names, concepts):
    """Each name has one concept, and no concept has another above it."""
    own = np.arange(len(names), dtype=np.int16)[:, None]
    lemmas, everyday = [[name] for name in names], np.ones(len(names), bool)
    return Lexicon(concepts, lemmas, own, names, everyday, own, own, 0 * own, [], [], [], [], {})


def store_model(folder):
    """Naming from 64 words, with the shipped parts that `fit` can change besides."""
    shipped = model.Model()
    old = shipped.naming.method.knowledge
    common = np.argsort(-old.counts)[:200]
    senses = {old.lexicon.senses[name, 0]: name for name in common[::-1]}
    kept = [name for sense, name in senses.items() if NONE < sense < old.lexicon.detectable][-64:]
    names = [old.lexicon.names[name] for name in kept]
    lexicon = flat_lexicon(names, [old.lexicon.concepts[old.lexicon.sense(n)] for n in names])
    vectors, mean = old.likeness.vectors[kept], old.space.mean
    detectors = text_detectors(lexicon, vectors, mean)
    known = untrained(
        lexicon, detectors, likeness_classifier(vectors, mean), old.pictures.vectors, mean
    )
    method = replace(shipped.naming.method, knowledge=known, ranker=by_feature("likeness"))
    model.save_model(folder, {"naming": replace(shipped.naming, method=method)}, shipped)
    about = json.loads((folder / "model.json").read_text())
    for name in (*shipped.files("english"), *shipped.files("words"), *shipped.files("wikidata")):
        (folder / name).unlink()
        del about["checksums"][name]
    (folder / "model.json").write_text(json.dumps(about))
    stems = ("english", "words", "dictionary", "wikidata")
    left_out = sorted(key for stem in stems for key in shipped.values(stem))
    (folder / "fields-left-out.txt").write_text("\n".join(left_out) + "\n")


def store_library(folder, photos):
    folder.mkdir(), photos.mkdir(parents=True)
    for name in ("cat.jpg", "coffee.jpg"):
        shutil.copyfile(EXAMPLES / name, photos / name)
    with Library(photos / ".library.sqlite") as library:
        library.index(photos)
        library.accept(photos / "cat.jpg", "Tibbles")
        library.rename(photos / "coffee.jpg", "cup", "demitasse")
        library.write(photos)
    sqlite3.connect(library.path).execute("VACUUM INTO ?", (str(folder / "library.sqlite"),))
    for sidecar in photos.glob("*.xmp"):
        shutil.copy(sidecar, folder)


if __name__ == "__main__":
    store_model(HERE / f"model-{model.FORMAT}")
    store_library(HERE / f"library-{database.FORMAT}", Path(sys.argv[1]))
