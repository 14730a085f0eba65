import pytest
from conftest import CAT, write_rows
from hypothesis import given
from hypothesis import strategies as st

from sightword import Picture, read
from sightword.labels import read_labelled
from sightword.vision.encoder import PictureEncoder


@pytest.fixture(scope="module")
def labelled(model, lexicon):
    return lambda pictures: read_labelled(pictures, model.english, lexicon)


def test_captions_count_each_describer_once(labelled):
    (row,) = labelled([Picture(caption=["Two dogs and a dog", "A dog with a tennis ball"])]).rows
    assert row.uses == {"dog": 2, "tennis ball": 1, "ball": 1, "tennis": 1}
    assert (row.describers, row.nouns) == (2, ["dog", "tennis ball"])


def test_the_plural_of_an_invented_word(labelled):
    rows = labelled([Picture(caption="A doggo"), Picture(caption="Two doggos")]).rows
    assert [row.uses for row in rows] == [{"doggo": 1}] * 2


def test_a_hot_dog_is_no_dog(labelled):
    assert labelled([Picture(caption="A hot dog")]).rows[0].uses == {"hot dog": 1}


def test_alt_text_comes_before_the_caption(labelled):
    (row,) = labelled([Picture(caption="The economy of trains", labels={"alt": "A bus"})]).rows
    assert row.nouns == ["bus"]


@pytest.mark.parametrize("cell", ["Dogs; grass", '"dogs, grass"', "\"['dogs', 'grass']\""])
def test_nouns_in_a_spreadsheet(labelled, tmp_path, cell):
    (tmp_path / "t.csv").write_text(f"image,Nouns\n{CAT},{cell}\n")
    assert labelled(read(tmp_path / "t.csv")).rows[0].uses == {"dog": 1, "grass": 1}


@pytest.mark.parametrize("cell", ["{'dog': 2, 'pup': 1}", "dog: 2; pup: 1", "dog; pup; dog"])
def test_names_in_a_spreadsheet(labelled, cell):
    assert labelled([Picture(labels={"names": cell})]).rows[0].uses == {"dog": 2, "pup": 1}


def test_names_of_an_object_without_a_picture(labelled, lexicon):
    result = labelled([Picture(labels={"label": "dog", "names": {"Dog": 9, "dogs": 1, "pup": 2}})])
    (row,) = result.rows
    assert (row.uses, row.usual_names) == ({"dog": 10, "pup": 2}, ["dog"])
    assert row.concepts == ["dog.n.01"]
    assert result.examples(lexicon).boxed.tolist() == [True]


def test_bad_rows_are_named_and_the_rest_are_kept(labelled, tmp_path):
    rows = [
        {"image": str(CAT), "nouns": 3},
        {"image": str(CAT), "names": {"cat": "many"}},
        {"image": "gone.jpg", "caption": "A dog"},
        {"image": str(CAT), "caption": "..."},
        {"image": str(CAT), "caption": "A cat"},
    ]
    result = labelled(read(write_rows(tmp_path / "t.jsonl", rows)))
    assert ([row.nouns for row in result.rows], result.unlabelled) == ([["cat"]], 1)
    causes = ["line 1: nouns must be", "line 2: names must give", "gone.jpg"]
    assert all(cause in error for cause, error in zip(causes, result.errors, strict=True))


def test_the_boxes_of_one_file_are_one_photo(labelled, tmp_path):
    (tmp_path / "link.jpg").symlink_to(CAT)
    pictures = [
        Picture(CAT, caption="A cat"),
        Picture(tmp_path / "link.jpg", box=(0, 0, 0.5, 0.5), caption="An ear"),
        Picture(caption="A dog"),
    ]
    assert labelled(pictures).photos.tolist() == [0, 0, 2]


def test_a_second_reading_encodes_nothing(labelled, monkeypatch, tmp_path):
    first = labelled([Picture(CAT, caption="A cat")])
    (tmp_path / "moved.jpg").write_bytes(CAT.read_bytes())
    monkeypatch.delattr(PictureEncoder, "encode")
    second = labelled([Picture(tmp_path / "moved.jpg", caption="A cat")])
    assert first.vectors.any()
    assert (second.vectors == first.vectors).all()


texts = st.text("a dog_,;:1' \né", max_size=12)
values = st.none() | st.floats() | texts | st.lists(texts | st.integers(), max_size=3)
fields = st.sampled_from(["nouns", "concepts", "names", "label", "alt"])


@given(st.lists(st.dictionaries(fields, values | st.dictionaries(texts, values)), max_size=3))
def test_every_row_is_kept_counted_or_refused(labelled, lexicon, rows):
    result = labelled([Picture(labels=labels) for labels in rows])
    assert len(result.examples(lexicon)) + len(result.errors) + result.unlabelled == len(rows)
