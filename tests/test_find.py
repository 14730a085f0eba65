import shutil
from pathlib import Path

import pytest
from conftest import CAT, EXAMPLES, records, run
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sightword import Library, UsageError
from sightword.keywords.xmp import Xmp
from sightword.library.query import parse


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("find").resolve()
    for photo in EXAMPLES.glob("*.jpg"):
        shutil.copy(photo, folder)
    Image.open(CAT).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(folder / "mirror.jpg")
    sidecar = Xmp()
    sidecar.keywords = {"hierarchicalSubject": ["Places|New York", "Oma Müller", "zebra"]}
    (folder / "tripod.xmp").write_bytes(bytes(sidecar))
    with Library(folder / "library.sqlite") as library:
        library.index(folder)
        yield library


@pytest.mark.parametrize(
    ("query", "stems"),
    [
        ("cat", "cat mirror"),
        ("CATS", "cat mirror"),
        ("animal", "cat mirror tripod"),
        ("animal -zebra", "cat mirror"),
        ("animals without cats", "tripod"),
        ("a man with a camera", "tripod"),
        ("espresso", "coffee"),
        ("beverage", "coffee"),
        ("coffee cat", ""),
        ("rocket or coffee cup", "coffee rocket"),
        ("oma muller", "tripod"),
        ("new york", "tripod"),
        ('"oma müller" places', "tripod"),
        ("dog", ""),
        ("Katze", "cat mirror"),
        ("猫", "cat mirror"),
        ("une tasse de café", "coffee"),
        ("Tintenfisch", ""),
        ("xqzvw", ""),
        ("'; DROP TABLE pictures; --", ""),
    ],
)
def test_queries(indexed, query, stems):
    assert sorted(Path(path).stem for path in indexed.find(query).paths()) == stems.split()


def test_similar_pictures_and_kinds(indexed):
    folder = indexed.path.parent
    assert list(indexed.find(like=folder / "cat.jpg").paths()) == [str(folder / "mirror.jpg")]
    assert len(indexed.find(like=Image.open(CAT))) == 2
    assert (len(indexed.find(kind="photo")), len(indexed.find("cat", kind="chart"))) == (6, 0)
    with pytest.raises(UsageError, match="what to find"):
        indexed.find(" ")


def test_the_command(indexed):
    def find(*arguments):
        return run("find", *arguments, "--library", indexed.path)

    tripod = str(indexed.path.with_name("tripod.jpg"))
    assert find("animal", "-cat").stdout == tripod + "\n"
    assert find("zebra", "-0").stdout == tripod + "\0"
    (record,) = records(find("zebra", "--format", "jsonl").stdout)
    assert (record["image"], record["terms"][0]["evidence"]) == (tripod, ["user"])
    nothing = find("dog")
    assert (nothing.stdout, nothing.returncode) == ("", 0)
    assert "No match" in nothing.stderr


def test_a_missing_library_is_not_made(tmp_path):
    result = run("find", "dog", SIGHTWORD_HOME=tmp_path)
    assert (result.returncode, "sightword index" in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


@given(st.lists(st.tuples(st.booleans(), st.text("bcd é", min_size=1).map(str.strip).filter(bool))))
def test_quoted_phrases_come_back(parts):
    query = parse(" ".join(f'{"-" * out}"{text}"' for out, text in parts), lambda _: True)
    assert query.wanted == [text for out, text in parts if not out]
    assert query.excluded == [text for out, text in parts if out]
