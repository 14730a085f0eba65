"""With SIGHTWORD_RECORD=1, the slow run stores the real wiki's replies for the quick one."""

import json
import os
import shutil
import time
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
from conftest import records, run, write_rows
from wikis import MEDIAWIKI, RECORDED, Replayer, mediawiki

from sightword import Categoriser, Tags, Term, UsageError
from sightword.wiki.wikitext import escaped

CONTACT = "librarian@example.org"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    if not (MEDIAWIKI.exists() and shutil.which("php")):
        pytest.skip("MediaWiki is not installed")
    with mediawiki(tmp_path_factory.mktemp("wiki")) as api:
        yield api


@pytest.fixture(params=["recorded", pytest.param("real", marks=pytest.mark.slow)])
def wiki(request, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGHTWORD_HOME", str(tmp_path))
    with Replayer(request.getfixturevalue("real") if request.param == "real" else None) as server:
        yield server
        server.shutdown()
    if server.real and os.environ.get("SIGHTWORD_RECORD"):
        RECORDED.write_text(json.dumps(server.replies, sort_keys=True))


def figure(*words, **items):
    return Tags(terms=[Term(word, 0.9, wikidata=items.get(word)) for word in (*words, *items)])


def categorised(wiki, *figures, **options):
    return list(Categoriser(CONTACT, wiki.api, **options).categorise(figures))


def test_categories_cover_several_terms_and_are_no_maintenance(wiki):
    figures = figure("xylem", "bast", "no such"), figure("bast", "phloem"), figure("bark", "xylem")
    both, twice, long = categorised(wiki, *figures)
    assert [term.title for term in both.terms] == ["Xylem", "Phloem", None]
    assert sorted(both.categories) == ["Old name", "Only here", "Plant anatomy", "Soft name"]
    assert (twice.categories, long.categories) == ([], ["Plant anatomy"])
    assert all("maxlag=5" in query and CONTACT in agent for query, agent in wiki.requests)
    asked = len(wiki.requests)
    assert (categorised(wiki, *figures)[0], len(wiki.requests)) == (both, asked)


def test_commons_must_have_the_category(wiki):
    (tags,) = categorised(wiki, figure("xylem", "phloem"), commons_api=wiki.api)
    assert sorted(tags.categories) == ["New name", "Plant anatomy"]


def test_the_item_chooses_the_sense(wiki):
    figures = figure("phloem", "warder", cell="Q7868", mouse="Q7987"), figure("cell", "warder")
    known, unknown = categorised(wiki, *figures)
    assert [term.title for term in known.terms[2:]] == ["Cell (biology)", "Computer mouse"]
    assert (known.categories, unknown.categories) == (["Cell biology"], [])
    assert unknown.terms[0].title is None


def test_fifty_titles_a_request(wiki):
    categorised(wiki, figure(*(f"w{number}" for number in range(60)), "a|b", "Talk:Xylem"))
    assert [query.count("|w") + 1 for query, _ in wiki.requests] == [51, 11]


def test_it_waits_as_long_as_it_is_told(wiki, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    lag = json.dumps({"error": {"code": "maxlag"}})
    wiki.faults += [
        (200, {"Retry-After": "7"}, lag),
        (429, {"Retry-After": "11"}, ""),
        (503, {}, ""),
    ]
    assert "Plant anatomy" in categorised(wiki, figure("xylem", "phloem"))[0].categories
    assert waits == [7, 11, 8]


@pytest.mark.parametrize("fault", [(500, {}, ""), (200, {}, "<html>"), (200, {}, '{"query": 1}')])
def test_the_command_asks_only_with_a_contact_and_loses_no_row(wiki, tmp_path, fault):
    row = {"caption": "Xylem and phloem", "candidates": ["xylem", "phloem"]}
    tag = ["tag", write_rows(tmp_path / "a.jsonl", [row]), "--api", wiki.api]
    assert ("categories" in run(*tag).stdout, wiki.requests) == (False, [])
    wiki.faults.append(fault)
    failed = run(*tag, "--contact", CONTACT)
    assert (failed.returncode, len(records(failed.stdout)[0]["terms"])) == (1, 2)
    assert "look-up" in failed.stderr
    assert "Plant anatomy" in records(run(*tag, "--contact", CONTACT).stdout)[0]["categories"]


@pytest.mark.parametrize(
    ("contact", "api"), [("me", "https://a/"), ("a@b\nX: y", "https://a/"), ("a@b", "file:///")]
)
def test_a_wrong_contact_or_address_is_refused(contact, api):
    with pytest.raises(UsageError):
        Categoriser(contact, api)


@pytest.mark.slow
def test_a_real_wiki_shows_a_caption_as_it_is(real):
    html = pytest.importorskip("lxml.html")
    caption = "* ''a'' [[Category:X]] {{b|c=d}} <b>e</b> &amp; ~~~~ __NOTOC__ -{f}-"
    asked = {"action": "parse", "format": "json", "formatversion": 2, "pst": 1, "title": "X"}
    with urlopen(f"{real}?{urlencode(asked | {'text': escaped(caption)})}") as reply:
        parsed = json.load(reply)["parse"]
    assert html.fromstring(parsed["text"]).text_content().strip() == caption
    assert parsed["categories"] == parsed["templates"] == []
