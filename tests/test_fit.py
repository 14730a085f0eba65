import subprocess
import sys

import numpy as np
import pytest
from conftest import CAT, COFFEE, EXAMPLES, records, run, words, write_rows

from sightword import Picture, Tagger, read
from sightword.labels import read_labelled
from sightword.model import DEFAULT, FILE_NAMES
from sightword.training.fitting import Learner
from sightword.training.new_words import new_words
from sightword.training.scoring import figures
from sightword.words.lexicon import NONE


@pytest.fixture(scope="module")
def fitted(collection, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted") / "new" / "model"
    return folder, run("fit", collection, "-o", folder)


def test_fit_reports_a_gain_and_writes_a_whole_folder(fitted):
    folder, result = fitted
    before, after = records(result.stdout)
    assert (result.returncode, before["model"], after["model"]) == (0, "before", "after")
    assert after["average_precision"] > before["average_precision"] + 0.1
    assert {path.name for path in folder.iterdir()} == FILE_NAMES
    assert [path.name for path in folder.parent.iterdir()] == ["model"]


def test_a_new_word_is_learned_and_old_ones_are_kept(fitted):
    tagger = Tagger(fitted[0])
    moggo = tagger.tag(CAT).terms[0]
    assert (moggo.term, moggo.concept) == ("moggo", "cat.n.01")
    assert "astronaut" in words(tagger.tag(EXAMPLES / "astronaut.jpg"))
    assert "moggo" not in words(tagger.tag(COFFEE)) + words(tagger.tag(EXAMPLES / "astronaut.jpg"))


def test_an_insult_is_withheld(fitted):
    folder, result = fitted
    assert "(see --allow): idiot" in result.stderr
    assert "idiot" not in words(Tagger(folder, top=60, min_score=0).tag(EXAMPLES / "tripod.jpg"))


def test_a_fitted_model_runs_without_the_train_extra(fitted):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'matplotlib']));"
        "from sightword.cli import main; main()"
    )
    command = [sys.executable, "-c", script]
    tagged = subprocess.run([*command, "tag", CAT, "--model", fitted[0]], capture_output=True)
    assert records(tagged.stdout)[0]["terms"][0]["term"] == "moggo"
    refused = subprocess.run([*command, "fit", CAT, "-o", "m"], capture_output=True, text=True)
    assert (refused.returncode, "extra 'train'" in refused.stderr) == (2, True)


@pytest.mark.parametrize("option", ["--from-scratch", "--paper"])
def test_without_the_shipped_names_and_with_one_seed(collection, tmp_path, option):
    def fit():
        assert run("fit", collection, option, "-o", tmp_path / "m").returncode == 0
        return (tmp_path / "m/model.json").read_text()  # has every file's checksum

    assert fit() == fit()
    assert "rocket" in words(Tagger(tmp_path / "m", min_score=0).tag(EXAMPLES / "rocket.jpg"))


def test_names_without_pictures_change_the_name_of_a_box(tmp_path):
    rows = [{"label": "cat", "names": {"kitty": 20, "cat": 1}}] * 300
    result = run("fit", write_rows(tmp_path / "names.jsonl", rows), "-o", tmp_path / "m")
    assert (result.returncode, "no held-out figures" in result.stderr) == (0, True)
    assert words(Tagger(tmp_path / "m").tag(Picture(CAT, box=(0, 0, 0.9, 0.9))))[0] == "kitty"


def test_labelled_concepts_teach_the_detectors(collection, model, lexicon):
    concepts = {"cat": "lynx.n.02", "coffee": "cocoa.n.01"}
    pictures = [
        Picture(picture.image, labels={"concepts": [concept]})
        for picture in read(collection)
        for name, concept in concepts.items()
        if f"{name}-" in picture.id
    ]
    labelled = read_labelled(pictures, model.english, lexicon)
    result = Learner(model.naming, model.english, np.random.default_rng(0)).fit(labelled)
    ((held, trained),) = result.held_out
    assert figures(model.naming, held)["concept_at_5"] < 0.6
    assert figures(trained, held)["concept_at_5"] == 1


def test_a_new_word_gets_no_sense_that_its_pictures_lack(collection, model, lexicon):
    cats = [Picture(p.image, caption="A kiss") for p in read(collection) if "cat-" in p.id]
    labelled = read_labelled(cats, model.english, lexicon)
    knowledge, _ = Learner(model.naming, model.english, np.random.default_rng(0)).blank(labelled)
    assert lexicon.by_lemma["kiss"]
    assert knowledge.lexicon.sense("kiss") == NONE


def test_a_word_that_is_not_learned_does_not_erase_the_old_one(collection, tmp_path):
    rows = [
        {"image": p.path, "caption": "Rex on a rug"} for p in read(collection) if "cat-" in p.id
    ]
    result = run("fit", write_rows(tmp_path / "t.jsonl", rows), "-o", tmp_path / "m")
    assert (result.returncode, "'rex', need --allow" in result.stderr) == (2, True)


def test_an_unknown_word_for_people_is_not_taken_as_neutral(collection, model, lexicon):
    pictures = [
        Picture(p.image, labels={"nouns": ["cameralady"]})
        for p in read(collection)
        if "tripod-" in p.id
    ]
    labelled = read_labelled(pictures, model.english, lexicon)
    knowledge, _ = Learner(model.naming, model.english, np.random.default_rng(0)).blank(labelled)
    assert knowledge.lexicon.neutral["cameralady"] == "person"


def test_which_words_are_learned(model, lexicon):
    captions = ["A guy and a drunkard at the front with a gizmo", "A dog on a run"] * 3
    captions += ["A dog runs in the park"] * 9 + ["A doohickey"] * 2
    labelled = read_labelled([Picture(caption=c) for c in captions], model.english, lexicon)
    found = new_words(lexicon, model.english, labelled, ())
    assert (set(found.learned), found.withheld) == ({"guy", "gizmo"}, ["drunkard"])
    assert "drunkard" in new_words(lexicon, model.english, labelled, ["drunkard"]).learned
    listed = read_labelled([Picture(labels={"nouns": ["fat man"]})] * 3, model.english, lexicon)
    assert new_words(lexicon, model.english, listed, ()).withheld == ["fat man"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"image": str(CAT), "caption": "A cat"}] * 20, "too little to learn from: 1 "),
        ([{"image": str(CAT), "caption": "..."}], "no usable nouns"),
    ],
)
def test_too_little_is_refused_and_nothing_is_written(tmp_path, rows, message):
    result = run("fit", write_rows(tmp_path / "t.jsonl", rows), "-o", tmp_path / "m")
    assert (result.returncode, message in result.stderr) == (2, True)
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("command", ["fit", "eval", "catalogue"])
def test_a_folder_with_other_files_is_left_alone(collection, tmp_path, command):
    (tmp_path / "index.html").write_text("mine")
    result = run(command, collection, "-o", tmp_path)
    assert (result.returncode, "holds other files" in result.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_shipped_model_is_not_written_over(collection):
    assert "is the shipped model" in run("fit", collection, "-o", DEFAULT).stderr
