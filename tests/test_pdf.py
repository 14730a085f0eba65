import shutil
from collections import Counter
from difflib import SequenceMatcher

import pytest
from conftest import CAT
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import FILLER, box, text, write_pdf
from PIL import Image

from sightword import read
from sightword.readers.articles import files

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def shape(figure):
    """Its size in tens of points, and the colour in its middle."""
    width, height = figure.image.size
    middle = figure.image.convert("RGB").getpixel((width // 2, height // 2))
    return round(width * 72 / 3000), round(height * 72 / 3000), middle


def head(number):
    return text(50, 30, "Journal of Crabs 12, doi:10.1234/crabs.12", 8) + text(
        540, 30, str(number), 8
    )


@pytest.fixture
def article(tmp_path):
    first = (
        text(50, 80, "How mud crabs are caught", 18)
        + text(50, 110, "A. Author, B. van Writer and C. Third", 12)
        + text(
            50,
            140,
            "This article is distributed under the Creative Commons Attribution 4.0 licence.",
            8,
            99,
        )
        + text(50, 170, FILLER * 12)
        + text(
            50,
            700,
            [
                "Figure 2 shows the burrows. " + FILLER[:20],
                "The catch-",
                "ers use a hook, as can be seen by anyone in",
            ],
        )
        + text(310, 170, "Figure 1. It is made of steel. " + FILLER * 3)
        + box(310, 300, 200, 100)
        + text(310, 415, ["Figure 1. A hook with a \1ne point, and its han-", "dle."], 8)
        + text(310, 450, FILLER * 8)
    )
    second = (
        text(50, 100, "Fig. 2 Burrows in the mud at low tide, seen from the shore", 8, 25)
        + box(200, 90, 300, 150, "0 1 0")
        + text(50, 300, FILLER * 9 + "Their claws are in Figs 2 and 3.", width=100)
        + box(100, 560, 400, 200, "0 0 1")
        + text(50, 780, "Figure 3: The claws of the male, which are larger than those of", 8, 99)
    )
    third = text(50, 70, "the female.", 8) + text(50, 110, FILLER * 9, width=100)
    pages = (head(at) + page for at, page in enumerate((first, second, third), 1))
    return write_pdf(tmp_path / "crabs.pdf", *pages)


def test_captions_below_beside_and_running_on(article):
    figures = list(read(article))
    assert [(f.id.rpartition("#")[2], f.label, f.caption) for f in figures] == [
        ("figure-1", "Figure 1", "A hook with a fine point, and its handle."),
        ("figure-2", "Fig. 2", "Burrows in the mud at low tide, seen from the shore"),
        (
            "figure-3",
            "Figure 3",
            "The claws of the male, which are larger than those of the female.",
        ),
    ]
    assert list(map(shape, figures)) == [(20, 10, RED), (30, 15, GREEN), (40, 20, BLUE)]


def test_sentences_cross_columns_and_the_front_is_read(article):
    one, two, _ = read(article, images=False)
    assert one.context[0].endswith("The catchers use a hook, as can be seen by anyone in Figure 1.")
    assert two.context == ["Figure 2 shows the burrows.", "Their claws are in Figs 2 and 3."]
    assert (one.title, one.doi, one.image) == ("How mud crabs are caught", "10.1234/crabs.12", None)
    assert one.authors == ["A. Author", "B. van Writer", "C. Third"]
    assert "Attribution 4.0" in one.licence


def test_a_figure_on_its_side_and_one_on_a_page_of_its_own(tmp_path):
    sideways = box(100, 100, 300, 100) + text(100, 220, "Figure 1. A wide view of the bay.", 8)
    legend = text(50, 80, "Figure 2. (See figure on previous page.) A burrow.", 8)
    pages = (
        f"0 1 -1 0 842 0 cm {sideways}",
        box(50, 50, 400, 600, "0 1 0"),
        legend + text(50, 110, FILLER * 9),
    )
    figures = list(read(write_pdf(tmp_path / "a.pdf", *pages)))
    assert list(map(shape, figures)) == [(30, 10, RED), (40, 60, GREEN)]
    assert figures[1].caption == "A burrow."


def test_files_that_cannot_be_read_say_why(tmp_path, article):
    Image.open(CAT).save(tmp_path / "scan.pdf")
    key = "<" + "ab" * 32 + ">"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/O{key}/U{key}/P -4>>/ID[<ab><ab>]"
    write_pdf(tmp_path / "encrypted.pdf", text(50, 50, FILLER), trailer=lock)
    (tmp_path / "damaged.pdf").write_bytes(article.read_bytes()[:200])
    (tmp_path / "empty.pdf").touch()
    found = list(read(tmp_path))
    causes = {p.id.rpartition("/")[2][:-4]: p.error.partition(": ")[2] for p in found if p.error}
    assert (len(found), len(causes)) == (7, 4)
    assert all(name in cause for name, cause in causes.items())


def test_without_the_extra_a_walk_goes_on(article, monkeypatch):
    monkeypatch.setattr(files.extras, "has", lambda extra: False)
    skipped = Counter()
    assert list(read(article.parent, skipped=skipped)) == []
    assert "[pdf]" in next(iter(skipped))
    assert "[pdf]" in next(read(article)).error


def test_a_pdf_beside_its_jats_is_not_read_again(data, tmp_path):
    source = data / "articles/pdf/10.1038_srep45231"
    for name in ("a.xml", "a.pdf", "another name.pdf"):
        shutil.copyfile(f"{source}{name[-4:]}", tmp_path / name)
    assert {p.article for p in read(tmp_path)} == {str(tmp_path / "a.xml")}


def test_real_pdfs_against_their_jats(data):
    def has(texts, true):
        return any(SequenceMatcher(None, t or "", true, False).ratio() > 0.85 for t in texts)

    right, found, figures, sentences = 0, 0, 0, []
    for path in (data / "articles/pdf").glob("*.pdf"):
        ours = list(read(path, images=False))
        truth = [f for f in read(path.with_suffix(".xml")) if "Table" not in f.label]
        found, figures = found + len(ours), figures + len(truth)
        for own, true in zip(ours, truth, strict=False):
            right += has([own.caption], true.caption)
            sentences += [has(own.context, sentence) for sentence in true.context]
        assert ours[0].doi == truth[0].doi
    assert found == figures
    assert right > 0.92 * figures
    assert sum(sentences) > 0.8 * len(sentences)


PIECES = st.sampled_from(
    ["Figure 1.", "Fig. 2 A crab", "Table 1", "Figure 1. Cont.", FILLER * 3, "a-", "7"]
)
PLACES = st.integers(-50, 900)


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(
            st.builds(text, PLACES, PLACES, PIECES, st.sampled_from([0, 8, 10, 90]))
            | st.builds(box, PLACES, PLACES, PLACES, PLACES),
            max_size=8,
        ).map("".join),
        min_size=1,
        max_size=3,
    )
)
def test_any_layout_gives_figures_or_one_error(tmp_path_factory, pages):
    found = list(read(write_pdf(tmp_path_factory.getbasetemp() / "any.pdf", *pages)))
    assert len({picture.id for picture in found}) == len(found)
    assert all(picture.label or picture.error.endswith("has no text") for picture in found)


def test_tei_has_the_same_mentions(tmp_path):
    (tmp_path / "a.tei.xml").write_text(
        """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Crabs
        </title></titleStmt></fileDesc></teiHeader><text><body><p><s>It has a hook <ref
        type="figure" target="#f">(left)</ref>.</s><s>Nothing here.</s> See Figs 1-2.</p>
        <figure xml:id="f"><head>
        Fig. 1 .</head><label>1</label><figDesc>Fig. 1. A hook.</figDesc></figure>
        <figure type="table"><figDesc>Counts</figDesc></figure></body></text></TEI>"""
    )
    (figure,) = read(tmp_path)
    assert (figure.label, figure.caption, figure.title) == ("Fig. 1", "A hook.", "Crabs")
    assert figure.context == ["It has a hook (left).", "See Figs 1-2."]


def test_grobids_own_files(data):
    figures = list(read(data / "articles/tei"))
    assert len(figures) == 6
    assert all(f.context and f.doi and f.authors for f in figures)
    assert figures[0].caption.startswith("M-waves during")


def test_stacked_side_captions_odd_labels_and_a_credit_line(tmp_path):
    page = (
        text(50, 100, "Figs 1-3. Burrows", 8)
        + box(170, 90, 300, 150)
        + text(50, 280, "Plate 1. The bay", 8)
        + box(170, 270, 300, 100, "0 1 0")
        + text(50, 295, "Copyright 2010 Some Press", 6)
        + text(50, 450, FILLER * 9, width=100)
    )
    figures = list(read(write_pdf(tmp_path / "a.pdf", page)))
    assert list(map(shape, figures)) == [(30, 15, RED), (30, 10, GREEN)]
    assert [figure.credit for figure in figures] == [None, "Copyright 2010 Some Press"]


def test_a_manuscript_has_its_figures_after_its_legends(tmp_path):
    legends = "".join(text(50, 400 + 40 * n, f"Figure {n}. A crab.") for n in (1, 2))
    pages = (
        text(50, 80, FILLER * 9) + legends,
        box(50, 50, 200, 100),
        box(50, 50, 100, 200, "0 1 0"),
    )
    figures = read(write_pdf(tmp_path / "a.pdf", *pages))
    assert list(map(shape, figures)) == [(20, 10, RED), (10, 20, GREEN)]
