import subprocess

import numpy as np
import pytest
from conftest import COMMAND, records, run

from sightword import Rater, UsageError
from sightword.readers.norms import read_norms


@pytest.fixture(scope="module")
def rater():
    return Rater()


@pytest.mark.parametrize(
    ("concrete", "abstract"),
    [
        ("hook", "productivity"),
        ("Fire Hydrants", "peace of mind"),
        ("rusty garden gate", "for that matter"),
        ("microcatheters", "unfalsifiability"),
    ],
)
def test_things_are_more_concrete_than_ideas(rater, concrete, abstract):
    assert 5 >= rater.rate(concrete).concreteness > rater.rate(abstract).concreteness + 1 >= 2


def test_the_command_takes_words_or_lines():
    given = records(run("concreteness", "apple", "xylem cell").stdout)
    assert [(r["word"], r["source"]) for r in given] == [
        ("apple", "rated"),
        ("xylem cell", "predicted"),
    ]
    assert set(given[0]) == {"word", "concreteness", "source"}
    lines = "\ufeffapple\r\n\r\n???\r\nxylem cell\r\n".encode()
    piped = subprocess.run([*COMMAND, "concreteness"], input=lines, capture_output=True)
    first, bad, last = records(piped.stdout.decode())
    assert ([first, last], bad["concreteness"], piped.returncode) == (given, None, 1)


@pytest.mark.parametrize(
    "text",
    [
        "word,concreteness\napple,7\nidea,1\nbank (river),5\nbank (money),3\n",
        "\ufeffMy norms\n\nWords;Conc.SD;Conc.M\nApple;1;7,0\nidea;1;1,0\nbank;1;4\nrare;;NA\n",
    ],
)
def test_norms_as_people_save_them(tmp_path, text):
    (tmp_path / "norms.csv").write_text(text, "utf-8")
    norms = read_norms(str(tmp_path / "norms.csv"))
    assert (norms.ratings, norms.errors) == (pytest.approx({"apple": 5, "idea": 1, "bank": 3}), [])


def test_norms_that_cannot_be_used_name_the_cause(tmp_path):
    (tmp_path / "norms.csv").write_text("word,valence\napple,3\n")
    with pytest.raises(UsageError, match=r"norms\.csv: no header with 'word' and 'concreteness'"):
        read_norms(str(tmp_path / "norms.csv"))
    (tmp_path / "norms.csv").write_text("word,rating\napple,high\nidea,2\n")
    assert "line 2: the rating of 'apple'" in read_norms(str(tmp_path / "norms.csv")).errors[0]


def test_fit_learns_the_users_ratings_and_carries_them_to_like_words(tmp_path, rater):
    animals = "cat horse sheep goat pig cow rabbit fox wolf bear lion tiger deer mouse rat otter"
    tools = "hammer saw drill wrench chisel knife spade axe file rake ladder nail"
    rows = [f"{word},1" for word in animals.split()] + [f"{word},5" for word in tools.split()]
    (tmp_path / "norms.csv").write_text("\n".join(["word,concreteness", *rows]))
    result = run("fit", "--norms", tmp_path / "norms.csv", "-o", tmp_path / "model")
    before, after = records(result.stdout)
    assert after["mean_error"] < before["mean_error"]
    own = Rater(tmp_path / "model")
    assert (own.rate("cat").concreteness, own.rate("cat").source) == (1, "rated")
    assert own.rate("badger").concreteness < rater.rate("badger").concreteness - 1


def test_agreement_with_ratings_that_it_never_saw(rater, data):
    ratings = read_norms(str(data / "words/brysbaert.tsv.gz")).ratings
    pairs = [(rater.rate(word).concreteness, rating) for word, rating in ratings.items()]
    assert np.corrcoef(np.array(pairs).T)[0, 1] > 0.88


def test_one_slip_does_not_set_the_scale_of_norms(tmp_path):
    lines = [f"word{letter},{1.2 + at / 4}" for at, letter in enumerate("abcdefghijkl")]
    (tmp_path / "n.csv").write_text("\n".join(["word,concreteness", *lines, "badger,49"]))
    norms = read_norms(str(tmp_path / "n.csv"))
    assert norms.scale == (1, 5)
    assert "badger" in norms.errors[0]
    assert "badger" not in norms.ratings
