import pytest
from conftest import CAT, COFFEE, EXAMPLES, words

from sightword import ModelError, Picture, Tagger, read
from sightword.vision.encoder import TextEncoder


def by_term(tags):
    return {term.term: term for term in tags.terms}


def test_the_caption_gives_the_word_and_the_pixels_add_the_rest(tagger):
    tags = tagger.tag(Picture(COFFEE, caption="An espresso"))
    terms = by_term(tags)
    assert terms["espresso"].evidence == ("pixels", "caption")
    assert "coffee" not in terms
    assert (terms["cup"].evidence, terms["cup"].keyword) == (("pixels",), None)
    assert (tags.kind, tags.confirmed) == ("photo", 1)
    assert tags.concreteness > 4


def test_a_broader_word_in_the_caption_gets_the_finer_as_specific(tagger):
    terms = by_term(tagger.tag(Picture(CAT, caption="An animal at home")))
    assert terms["animal"].specific == "cat"
    assert "cat" not in terms


def test_the_pixels_doubt_a_wrong_caption(tagger):
    wrong = Picture(COFFEE, caption="A zebra crosses the savanna")
    assert "zebra" in words(Tagger(use="text").tag(wrong))
    tags = tagger.tag(wrong)
    assert "zebra" not in words(tags)
    assert tags.confirmed == 0


def test_pixels_alone_ignore_the_caption_and_another_language_leaves_the_pixels(tagger):
    plain = tagger.tag(COFFEE).terms
    assert Tagger(use="pixels").tag(Picture(COFFEE, caption="A zebra")).terms == plain
    assert tagger.tag(Picture(COFFEE, caption="Eine Tasse Kaffee auf dem Tisch")).terms == plain


@pytest.mark.parametrize("use", ["auto", "pixels"])
def test_candidates_that_no_text_has_are_judged_by_the_pixels(use):
    record = Picture(COFFEE, caption="Breakfast", candidates=["zebra", "Cups"])
    cups, zebra = Tagger(use=use).tag(record).terms
    assert (cups.term, cups.evidence) == ("Cups", ("pixels",))
    assert cups.visible > 0.5 > 0.05 > zebra.visible


def test_without_the_text_encoder_an_outside_term_keeps_its_score(monkeypatch, capsys):
    def offline(*_):
        raise ModelError("could not download the text encoder: no network.")

    record = Picture(EXAMPLES / "rocket.jpg", caption="A rocket and a zqxlauncher")
    from_text = by_term(Tagger(use="text", min_score=0).tag(record))
    monkeypatch.setattr(TextEncoder, "load", offline)
    for tags in Tagger(min_score=0, top=50).tag_all([record] * 20):
        assert by_term(tags)["zqxlauncher"] == from_text["zqxlauncher"]
        assert "pixels" in by_term(tags)["rocket"].evidence
    assert capsys.readouterr().err.count("keep their scores from the text") == 1


def test_on_charts_and_scans_the_pixels_add_nothing(tagger, data):
    figures = [*read(data / "articles/with-images/10.1371_journal.pone.0001908")]
    figures += [
        Picture(row.image, caption=row.caption)
        for row in read(data / "figures/articles-labelled.jsonl")
    ]
    results = [tags for tags in tagger.tag_all(figures) if tags.kind in ("chart", "scan")]
    assert {tags.kind for tags in results} == {"chart", "scan"}
    assert all(term.evidence != ("pixels",) for tags in results for term in tags.terms)
