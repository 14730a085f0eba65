import gzip

import pytest
from conftest import CAT, run

from sightword import ModelError, Picture, Tagger
from sightword.readers.titles import read_titles
from sightword.words import titles

DUMP = """page_title The In_Time Red_Car Big_Dog Polymerase_chain_reaction Gulf_of_the_Farallones
IL6 Scanning_electron_microscope Tardigrada_(phylum) Is_a Xylem_cell""".replace(" ", "\n")


@pytest.fixture
def terms(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGHTWORD_HOME", str(tmp_path))
    (tmp_path / "titles.gz").write_bytes(gzip.compress(DUMP.encode()))
    assert run("wikipedia", tmp_path / "titles.gz").returncode == 0

    def of(caption):
        return {t.term for t in Tagger(top=99, min_score=0).tag(Picture(caption=caption)).terms}

    return of


def test_titles_are_the_candidates(terms):
    found = terms("IL6 and QQX7 in xylem cells, after polymerase chain reactions in a steel tank")
    assert {"IL6", "xylem cell", "polymerase chain reaction", "tank"} <= found
    assert not {"QQX7", "steel tank"} & found
    assert "Gulf of the Farallones" in terms("A whale in the Gulf of the Farallones")
    assert "scanning electron microscope" in terms("Mites under a scanning electron microscope")


def test_ordinary_phrases_are_no_titles(terms):
    assert terms("The big dog is a friend, and came in time to a red car") <= {
        "dog",
        "friend",
        "time",
        "car",
    }


def test_a_bad_file_leaves_the_store_and_remove_ends_it(terms, tmp_path):
    (tmp_path / "cut.gz").write_bytes((tmp_path / "titles.gz").read_bytes()[:-20])
    for bad in (tmp_path / "cut.gz", tmp_path / "missing", CAT):
        result = run("wikipedia", bad)
        assert (result.returncode, bad.name in result.stderr) == (2, True)
    assert "steel tank" not in terms("A steel tank")
    titles.store_path().write_bytes(b"other")
    with pytest.raises(ModelError, match="--remove"):
        terms("A steel tank")
    run("wikipedia", "--remove")
    assert "steel tank" in terms("A steel tank")


def test_the_vital_articles(data):
    listed = set(read_titles(str(data / "words/wikipedia-vital-titles.csv.gz")))
    assert {"Earth", "Oil drop experiment"} <= listed
    assert "Article" not in listed


def test_an_item_is_given_for_the_concept_itself_and_only_if_there_is_one():
    wanted = ["xylem", "xylem cell", "cell", "dog"]
    figure = Picture(caption="Xylem cells under the microscope, and a dog", candidates=wanted)
    items = {term.term: term.wikidata for term in Tagger().tag(figure).terms}
    assert (items["cell"], items["xylem cell"], items["dog"]) == ("Q7868", None, None)
