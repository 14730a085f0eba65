import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import CAT, COFFEE, EXAMPLES, words
from PIL import Image

from sightword import ModelError, Picture, Tagger, UsageError, read
from sightword.model import DEFAULT
from sightword.vision import store


def test_a_cat_is_a_cat(tagger):
    tags = tagger.tag(CAT)
    assert (tags.id, tags.kind, tags.error) == (str(CAT), "photo", None)
    cat = tags.terms[0]
    assert (cat.term, cat.concept, cat.keyword, cat.evidence) == (
        "cat",
        "cat.n.01",
        None,
        ("pixels",),
    )
    assert cat.visible > 0.8


def test_every_form_of_input(tagger):
    image = Image.open(CAT)
    sources = [str(CAT), CAT, CAT.read_bytes(), image, np.asarray(image), Picture(CAT, id="x")]
    assert [words(tagger.tag(source))[0] for source in sources] == ["cat"] * len(sources)
    with pytest.raises(UsageError, match="not a int"):
        tagger.tag(3)


def test_only_the_box_is_named(tagger):
    pair = Image.new("RGB", (800, 300))
    pair.paste(Image.open(CAT).resize((400, 300)))
    pair.paste(Image.open(COFFEE).resize((400, 300)), (400, 0))
    left, right = (words(tagger.tag(Picture(pair, box=(x, 0, 0.5, 1)))) for x in (0, 0.5))
    assert ("cat" in left, "coffee" in left) == (True, False)
    assert ("cat" in right, "coffee" in right) == (False, True)


@pytest.mark.parametrize("colour", [(255, 255, 255, 255), (0, 0, 0, 255), (200, 30, 30, 0)])
def test_a_blank_picture_has_no_terms(colour):
    tags = Tagger(min_score=0).tag(Image.new("RGBA", (300, 200), colour))
    assert (tags.terms, tags.error) == ([], None)


def test_top_and_min_score_shorten_one_list():
    terms = Tagger(top=8, min_score=0).tag(COFFEE).terms
    assert len(terms) == 8
    assert [t.visible for t in terms] == sorted((t.visible for t in terms), reverse=True)
    assert Tagger(top=2, min_score=0).tag(COFFEE).terms == terms[:2]
    assert Tagger(min_score=0.5).tag(COFFEE).terms == [t for t in terms if t.visible >= 0.5]


def test_many_come_back_in_order_with_errors_in_place(tagger):
    sources = [CAT, "missing.jpg", COFFEE, b"junk", Picture(id="empty")] * 5
    results = list(tagger.tag_all(sources))
    assert [words(tags)[:1] for tags in results] == [["cat"], [], ["coffee"], [], []] * 5
    assert [bool(tags.error) for tags in results] == [False, True, False, True, True] * 5


def test_an_endless_stream_is_read_lazily(tagger):
    assert len(list(itertools.islice(tagger.tag_all(itertools.repeat(CAT)), 3))) == 3


def test_a_buffer_that_the_caller_refills_is_not_mixed_up(tagger):
    def frames():
        buffer = np.empty((300, 400, 3), np.uint8)
        for path in (CAT, COFFEE):
            buffer[:] = Image.open(path).resize((400, 300))
            yield buffer

    assert [words(tags)[0] for tags in tagger.tag_all(frames())] == ["cat", "coffee"]


def test_threads_share_a_tagger(tagger):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(tagger.tag, [CAT, COFFEE] * 4))
    assert [words(tags)[0] for tags in results] == ["cat", "coffee"] * 4


def test_neutral_words_for_people():
    photo = EXAMPLES / "tripod.jpg"
    assert "man" in words(Tagger().tag(photo))
    neutral = Tagger(people="neutral", top=50, min_score=0).tag(photo)
    said = {word for term in neutral.terms for word in (term.term, term.specific)}
    assert not said & {"man", "woman", "boy", "girl"}
    assert said & {"person", "photographer"}


def test_a_vocabulary_within_the_lexicon_needs_no_text_encoder(monkeypatch):
    monkeypatch.delattr(store, "text_embeddings")
    tagger = Tagger(vocabulary=["Animals", "Espresso", "TENNIS BALL", "Vehicle", "drinks"])
    assert words(tagger.tag(CAT)) == ["Animals"]
    assert set(words(tagger.tag(COFFEE))) == {"Espresso", "drinks"}


def test_people_on_a_list_covers_one_person():
    assert words(Tagger(vocabulary=["People", "Animals"]).tag(EXAMPLES / "tripod.jpg")) == [
        "People"
    ]


def test_a_vocabulary_outside_the_lexicon(tmp_path):
    path = tmp_path / "terms.txt"
    path.write_text("\ufeffKatze\r\n\r\n  Falcon 9 \r\nEiffel Tower\r\nKatze\r\n", "utf-8")
    tagger = Tagger(vocabulary=path)
    assert words(tagger.tag(CAT)) == ["Katze"]
    assert words(tagger.tag(EXAMPLES / "rocket.jpg")) == ["Falcon 9"]
    assert words(tagger.tag(COFFEE)) == []


@pytest.mark.parametrize(
    "options",
    [{"top": 0}, {"min_score": 1.5}, {"use": "sound"}, {"people": "x"}, {"vocabulary": []}],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(UsageError):
        Tagger(**options)


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    folder = shutil.copytree(DEFAULT, tmp_path / "model")
    assert words(Tagger(folder).tag(CAT))[0] == "cat"
    (folder / "naming.safetensors").write_bytes(b"\0" * 100)
    with pytest.raises(ModelError, match="damaged"):
        Tagger(folder)
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="upgrade"):
        Tagger(folder)
    with pytest.raises(ModelError, match="not a model folder"):
        Tagger(tmp_path)


def test_turned_photos_get_the_same_top_term(tagger, data):
    unturned, *turned = tagger.tag_all(read(data / "formats/orientation"))
    assert [words(tags)[0] for tags in turned] == ["waterfall"] * 8
    # The photos differ by a large digit, and this one's "0" brings "light" level with it.
    assert "waterfall" in words(unturned)[:2]


def test_kinds(tagger, data):
    expected = {
        "formats/avif/kimono.avif": "drawing",
        "formats/heif/pug.heic": "photo",
        "articles/with-images/10.1371_journal.pone.0001908/pone.0001908.g004.jpg": "chart",
    }
    assert {name: tagger.tag(data / name).kind for name in expected} == expected
