import csv
import io
import subprocess
import sys

import pytest
from conftest import CAT, records, run, words, write_rows
from hypothesis import given
from hypothesis import strategies as st

from sightword import Picture, Tagger

CRAB = Picture(
    caption="Fig. 2 Metal pole (hook) used to pull the crab out by the catchers",
    context=["A longer hook reaches deeper burrows and raises productivity (Fig. 2)."],
)


@pytest.fixture(scope="module")
def every():
    tagger = Tagger(use="text", top=500, min_score=0)
    return lambda caption, **rest: {
        term.term: term for term in tagger.tag(Picture(caption=caption, **rest)).terms
    }


@pytest.fixture(scope="module")
def default():
    tagger = Tagger(use="text")
    return lambda caption: words(tagger.tag(Picture(caption=caption)))


def test_the_papers_example(every):
    terms = every(CRAB.caption, context=CRAB.context)
    assert min(terms[t].visible for t in ("hook", "metal pole")) > 0.5
    assert terms["pole"].visible > 0.2 > 0.05 > terms["productivity"].visible
    assert terms["hook"].evidence == ("caption", "context")
    assert terms["productivity"].evidence == ("context",)


@pytest.mark.parametrize(
    ("caption", "kept"),
    [
        ("Levels of IL6 in patients with COVID-19.", {"IL6", "COVID-19", "patient"}),
        (
            "The thermal conductivity of xylem cells",
            {"thermal conductivity", "xylem cell", "xylem"},
        ),
        ("People look at bacteria, algae and leaves", {"people", "bacteria", "algae", "leaf"}),
        ("E. coli attacks T cells and MSCs", {"E. coli", "T cell", "MSC"}),
        ("The Statue of Liberty, seen from a London bus", {"Statue of Liberty", "London bus"}),
        ("A crane lifts steel beams in Wales", {"crane", "steel beam", "Wales"}),
        ("A DOG ON THE BEACH", {"dog", "beach"}),
        ("Photo by A. Person of a heron on a pier", {"heron", "pier"}),
        ("Image courtesy of NASA shows a crater", {"crater"}),
        ("Dogs don't chase the \ufb01sh along two axes", {"dog", "fish", "axis"}),
        ("Photo: A fig tree and a figure skater", {"fig tree", "figure skater"}),
    ],
)
def test_terms_that_survive(every, caption, kept):
    assert kept <= set(every(caption))


@pytest.mark.parametrize(
    "noise",
    [
        "(A) and (b), as in Fig. 2 and Figs. 3a-c",
        "at 10 µm, 5 mg/mL and 37 °C for 12 hours. Scale bar = 50 nm.",
        "(credit: modification of work by A. Person/Flickr)",
        ". Photo courtesy of the Field Museum.",
        ". Photo: A. Person/Agency",
        "(Person et al., 2010; Table 2). DOI: http://dx.doi.org/10.1/x",
        "© 2020 Some Press",
        "(AP Photo/Some Person)",
    ],
)
def test_what_is_no_term(every, noise):
    assert set(every(f"A crab {noise}")) == {"crab"}


@pytest.mark.parametrize(
    ("caption", "term", "concept"),
    [
        ("A crane wading in the marsh, hunting for fish", "crane", "crane.n.05"),
        ("A crane lifts steel beams at the construction site", "crane", "crane.n.04"),
        ("Map of Turkey and China", "Turkey", "turkey.n.02"),
        ("Xylem cells in a stem", "xylem cell", "cell.n.02"),
    ],
)
def test_the_sense_that_fits(every, caption, term, concept):
    assert every(caption)[term].concept == concept


def test_one_thing_gives_one_term(default):
    assert set(default("Xylem cells in a stem")) - {"stem"} == {"xylem cell"}
    both = default("Red blood cells and white blood cells")
    assert sorted(both) == ["red blood cell", "white blood cell"]
    assert default("This water strider is an insect.") == ["water strider"]


@pytest.mark.parametrize(
    "caption",
    [
        "No tumour was seen in the lung.",
        "A lung without any cyst or tumour.",
        "The lung. The tumour is not visible.",
        "Lung with no evidence of tumour.",
        "The tumour cannot be seen in the lung.",
        "The tumour wasn\u2019t seen in the lung.",
        "The lung doesn't contain a tumour.",
    ],
)
def test_what_is_denied_is_not_visible(every, caption):
    terms = every(caption)
    assert terms["tumour"].visible < 0.1 < 0.3 < terms["lung"].visible


def test_candidates_are_scored_as_given_and_all_returned():
    given = ["Crabs", "productivity", "HOOK", "zeppelin", "pole", "hook"]
    record = Picture(caption=CRAB.caption, context=CRAB.context, candidates=given)
    terms = Tagger(top=1, min_score=0.99).tag(record).terms
    assert sorted(term.term for term in terms) == sorted(given)
    assert {term.term for term in terms[-2:]} == {"productivity", "zeppelin"}
    assert Tagger().tag(Picture(caption="A dog", candidates=[])).terms == []


FOREIGN = ["Ein Hund läuft über die Wiese", "Vue du pont de Normandie", "一只狗在草地上奔跑"]


def test_other_languages_give_no_terms_and_one_message(tmp_path):
    rows = [{"caption": text} for text in FOREIGN]
    rows += [{"caption": FOREIGN[0], "candidates": ["Hund"]}, {"caption": "Bufo bufo"}]
    result = run("tag", write_rows(tmp_path / "in.jsonl", rows))
    found = [[term["term"] for term in record["terms"]] for record in records(result.stdout)]
    assert found == [[], [], [], ["Hund"], ["Bufo bufo"]]
    assert (result.returncode, result.stderr.count("not in English")) == (0, 1)


@pytest.mark.parametrize(
    "caption",
    ["Dog", "Quercus robur, Fagus sylvatica", "Leonardo da Vinci in Rio de Janeiro", "A fox den"],
)
def test_short_captions_and_names_are_english(default, caption):
    assert default(caption)


def test_a_vocabulary_and_neutral_words_hold_for_text():
    caption = Picture(caption="A woman feeds a zebra beside a solar dish")
    listed = Tagger(vocabulary=["Animals", "Solar Dishes", "Boats"], min_score=0.2).tag(caption)
    assert set(words(listed)) == {"Animals", "Solar Dishes"}
    neutral = words(Tagger(people="neutral", min_score=0).tag(caption))
    assert "person" in neutral
    assert "woman" not in neutral


def test_text_alone_needs_no_encoder_and_no_download(tmp_path):
    program = (
        "import sys; from sightword import Picture, Tagger;"
        f"tags = Tagger(use='text').tag(Picture({str(CAT)!r}, caption='A crab'));"
        "print(tags.terms[0].term, tags.kind, 'openvino' in sys.modules)"
    )
    environment = {"SIGHTWORD_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, env=environment)
    assert done.stdout.split() == [b"crab", b"None", b"False"]
    assert not list(tmp_path.iterdir())


def test_a_csv_of_captions_alone(tmp_path):
    (tmp_path / "in.csv").write_text("Caption\nA crab, on the sand\n=A dog\n")
    first, second = csv.DictReader(
        io.StringIO(run("tag", tmp_path / "in.csv", "--format", "csv").stdout)
    )
    assert (first["terms"], first["evidence"]) == ("crab; sand", "caption; caption")
    assert float(first["concreteness"]) > 4
    assert second["caption"] == "'=A dog"


def test_text_over_the_limit_is_an_error_for_that_record():
    long, good = Tagger().tag_all([Picture(caption="crab " * 50_000), CRAB])
    assert "over the limit of 200,000 characters" in long.error
    assert good.terms


WORDS = st.sampled_from(
    [
        "crab",
        "Crabs",
        "no",
        "of",
        "Fig. 2",
        "(",
        ")",
        "T",
        "cell",
        "'s",
        "IL6",
        "-",
        ".",
        "der",
        "狗",
    ]
)
TEXTS = st.lists(WORDS | st.text(max_size=6), max_size=12).map(" ".join)
RECORDS = st.builds(
    Picture,
    caption=TEXTS | st.lists(TEXTS, max_size=2),
    context=st.lists(TEXTS, max_size=2),
    candidates=st.none() | st.lists(TEXTS, max_size=3),
)


@pytest.fixture(scope="module")
def unfiltered():
    return Tagger(min_score=0, top=500, explain=True)


@given(st.lists(RECORDS, max_size=4))
def test_any_text_gives_the_same_alone_and_in_a_batch(unfiltered, batch):
    for record, tags in zip(batch, unfiltered.tag_all(batch), strict=True):
        alone = {term.term: term.visible for term in unfiltered.tag(record).terms}
        assert {t.term: t.visible for t in tags.terms} == pytest.approx(alone, abs=2e-3)
        assert all(0 <= term.visible <= 1 and 0 <= term.keyword <= 1 for term in tags.terms)
        if record.candidates is not None:
            assert sorted(words(tags)) == sorted(record.candidates)


def test_subject_headings_match_in_their_plain_order():
    tagger = Tagger(use="text", vocabulary=["Infarction, Myocardial", "Cats (Domestic)", "Dogs"])
    found = tagger.tag(Picture(caption="A myocardial infarction in two cats"))
    assert set(words(found)) == {"Infarction, Myocardial", "Cats (Domestic)"}


def test_a_labelled_translation_stands_in_for_a_foreign_caption(every):
    terms = every("Um cão com uma bola na praia", context=["Figure 1. A dog on the beach."])
    assert terms["dog"].evidence == ("caption",)
    assert terms["dog"].visible > 0.5


@pytest.mark.parametrize(
    "caption", ["A dog on a cafe\u0301 terrace", "<b>A dog</b> on a caf&eacute;&nbsp;terrace<br />"]
)
def test_a_caption_as_the_web_or_a_mac_writes_it(tagger, caption):
    clean = tagger.tag(Picture(caption="A dog on a café terrace"))
    assert tagger.tag(Picture(caption=caption)).terms == clean.terms != []
