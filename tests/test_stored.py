"""What users stored with a release must open whole in every later one."""

import shutil
from pathlib import Path

from conftest import CAT, COFFEE, contents, words

from sightword import Library, Picture, Rater, Tagger
from sightword import model as models
from sightword.library import database

STORED = Path(__file__).with_name("data")


def test_each_format_has_its_sample():
    assert (STORED / f"model-{models.FORMAT}").is_dir()
    assert (STORED / f"library-{database.FORMAT}").is_dir()


def test_a_model_folder_of_format_1():
    folder = STORED / "model-1"
    assert len(models.Model(folder).lexicon.names) == 64
    tagger = Tagger(folder, min_score=0)
    assert words(tagger.tag(CAT))[0] == "cat"
    assert "hook" in words(tagger.tag(Picture(caption="A hook for crabs")))
    assert Rater(folder).rate("apple").concreteness > 4


def test_the_parts_too_large_for_the_sample_keep_their_fields(model):
    stems = ("english", "words", "dictionary", "wikidata")
    listed = (STORED / f"model-{models.FORMAT}/fields-left-out.txt").read_text().split()
    assert sorted(key for stem in stems for key in model.values(stem)) == listed


def test_a_library_of_format_1(tmp_path, photos):
    shutil.copy(STORED / "library-1/library.sqlite", tmp_path)
    before = contents(photos)
    for sidecar in STORED.glob("library-1/*.xmp"):
        shutil.copyfile(sidecar, photos / sidecar.name)
    with Library(tmp_path / "library.sqlite") as library:
        assert [Path(path).name for path in library.find("Tibbles").paths()] == ["cat.jpg"]
        assert next(library.find(like=COFFEE).paths()).endswith("coffee.jpg")
        assert library.index(photos).moved == 2
        assert "demitasse" in words(library.tags(photos / "coffee.jpg"))
        library.undo(photos)
        assert "cup" in words(library.tags(*library.revert()))
    assert contents(photos) == before
