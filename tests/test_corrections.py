import csv

import numpy as np
import pytest
from conftest import CAT, run, words, write_rows
from test_fit_text import ANIMALS, PLACES, lead

from sightword import Tagger, UsageError, read
from sightword.training import corrections


def test_rename_and_revert_for_a_selection(library, photos):
    library.index(photos)
    cat, coffee = photos / "cat.jpg", photos / "coffee.jpg"
    renamed = library.rename([cat, coffee], "Cats", "moggo")
    assert (words(library.tags(cat)), "moggo" in words(library.tags(coffee))) == (
        ["moggo", "eye"],
        False,
    )
    assert list(library.find("animal moggo").paths()) == [str(cat)]
    library.reject(cat, "eye")
    library.revert(renamed)
    assert words(library.tags(cat)) == ["cat"]
    library.revert()
    assert (words(library.tags(cat)), library.revert()) == (["cat", "eye"], [])
    with pytest.raises(UsageError):
        library.accept(cat, " ?! ")


def test_write_obeys_a_rename_of_what_it_wrote(library, photos):
    cat = photos / "cat.jpg"
    library.write(cat)
    library.rename(cat, "cat", "kitten")
    (change,) = library.write(cat)
    assert (change.added, change.removed) == (["kitten"], ["cat"])


def test_visible_and_keyword_are_marked_apart_and_commons_obeys(library, photos):
    row = {"image": "cat.jpg", "caption": "A cat", "licence": "CC0", "authors": ["A. Author"]}
    table = write_rows(photos / "t.jsonl", [row])
    library.index(table)
    library.mark(photos / "cat.jpg", "cat", visible=False)
    library.mark(photos / "cat.jpg", "cat", keyword=True)
    library.accept(photos / "cat.jpg", "lynx")
    library.index(table, people="neutral")
    terms = {t.term: (t.visible, t.keyword) for t in library.tags(photos / "cat.jpg").terms}
    assert (terms["cat"], terms["lynx"]) == ((0, 1), (1, None))
    run("commons", table, "-o", photos / "s.csv", "--library", library.path)
    (row,) = csv.DictReader((photos / "s.csv").read_text().splitlines())
    assert {"lynx", "cat"} & set(row["depicts_labels"].split("; ")) == {"lynx"}


def test_an_unreviewed_term_keeps_the_models_score_as_its_target(library, photos, model, tagger):
    library.index(photos)
    library.reject(photos / "cat.jpg", "cat")
    (row,) = corrections.naming_labels(library.lessons(), model.naming, model.english).rows
    assert not {"cat", "kitten"} & row.uses.keys()
    assert row.uses["eye"] == pytest.approx(tagger.tag(CAT).terms[1].visible, abs=0.03)


def test_a_rename_on_twenty_pictures_renames_others_of_that_kind(library, data, tmp_path, tagger):
    photos = list(read(data / "photos/coco-train.jsonl"))
    labelled = [p.path for p in photos if "zebra.n.01" in p.labels["concepts"]]
    zebras = [t.id for t in tagger.tag_all(labelled) if words(t)[:1] == ["zebra"]]
    others = [p.path for p in photos[:20]]
    assert len(zebras) > 22
    library.index(*zebras, *others)
    before = [set(words(library.tags(path))) for path in others if str(path) not in zebras]
    library.rename(zebras[:20], "zebra", "Rex")
    assert run("fit", "--library", library.path, "-o", tmp_path / "m").returncode == 0
    library.index(model=tmp_path / "m")
    now = [words(library.tags(path)) for path in zebras[20:]]
    assert np.mean(["Rex" in own and "zebra" not in own for own in now]) > 0.7
    after = [set(words(library.tags(path))) for path in others if str(path) not in zebras]
    assert np.mean([len(a & b) / len(a | b) for a, b in zip(before, after, strict=True)]) > 0.7
    kept = [t.term for path in zebras[20:] for t in Tagger(tmp_path / "m").tag(path).terms]
    assert {"grass", "field"} & set(kept)


def test_marks_on_figures_teach_the_ranker_of_text(library, tmp_path):
    pairs = [(animal, place) for animal in ANIMALS for place in PLACES]
    rows = [{"id": f"{a}-{p}", "caption": f"This {a} was found in a {p}."} for a, p in pairs]
    table = write_rows(tmp_path / "t.jsonl", rows)
    library.index(table)
    fit = ["fit", "--library", library.path, "-o", tmp_path / "m"]
    assert "no corrections" in run(*fit).stderr
    for animal, place in pairs:
        library.mark(f"{table}#{animal}-{place}", animal, visible=False)
        library.mark(f"{table}#{animal}-{place}", place, visible=True)
    assert run(*fit).returncode == 0
    assert lead(None) < 0 < lead(tmp_path / "m")
