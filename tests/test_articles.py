import http.server
import io
import tarfile
import threading
import zipfile
from collections import Counter

import pytest
from conftest import CAT, COFFEE, records, run
from hypothesis import given
from hypothesis import strategies as st

from sightword import read
from sightword.readers.articles import files

FRONT = """<front><article-meta><article-id pub-id-type="doi">10.1/x</article-id>
<title-group><article-title>On <italic>crabs</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Author</surname>
<given-names>A.</given-names></name></contrib><contrib contrib-type="editor"><name>
<surname>Editor</surname></name></contrib></contrib-group>
<permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>
</article-meta></front>"""


def jats(body, doctype='<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd">', back=""):
    namespaces = 'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:mml="urn:mathml"'
    return f"{doctype}<article {namespaces}>{FRONT}<body>{body}</body>{back}</article>"


def fig(number, caption="A crab.", inside="", href=None):
    return (
        f'<fig id="f{number}"><label>Figure {number}.</label><caption><p>{caption}</p></caption>'
        f'{inside}<graphic xlink:href="{href or f"g.00{number}"}"/></fig>'
    )


def ref(ids, text):
    return f'<xref ref-type="fig" rid="{ids}">{text}</xref>'


@pytest.fixture
def figures(tmp_path):
    def of(*arguments, **options):
        (tmp_path / "a.xml").write_text(jats(*arguments, **options), "utf-8")
        return list(read(tmp_path / "a.xml"))

    return of


def test_a_figure_comes_with_its_article(figures, tmp_path):
    (tmp_path / "g.001.gif").touch()
    (tmp_path / "G.001.JPG").touch()
    text = f"Crabs dig (Lee et al. 2001). They hide, e.g. in mud ({ref('f1', 'Fig. 1')}). We left."
    (figure,) = figures(f"<p>{text}</p>{fig(1)}")
    assert figure.id == f"{tmp_path / 'a.xml'}#f1"
    assert figure.path == str(tmp_path / "G.001.JPG")
    assert (figure.label, figure.caption) == ("Figure 1", "A crab.")
    assert figure.context == ["They hide, e.g. in mud (Fig. 1)."]
    assert (figure.title, figure.authors, figure.doi) == ("On crabs", ["A. Author"], "10.1/x")
    assert figure.licence == "https://creativecommons.org/licenses/by/4.0/"


def test_a_figure_inherits_nothing_from_its_neighbour(figures):
    own_terms = "<permissions><copyright-statement>© Press</copyright-statement></permissions>"
    first, bare, other = figures(fig(1, inside=own_terms) + "<fig/>" + fig(1, "Mud."))
    assert first.licence == "© Press"
    assert (bare.label, bare.caption, bare.error) == (None, None, None)
    assert len({first.id, bare.id, other.id}) == 3


@pytest.mark.parametrize(
    ("mention", "referred"),
    [
        (ref("f1 f3", "Figs 1, 3"), [1, 3]),
        (f"Figs {ref('f1', 1)}&ndash;{ref('f3', 3)}", [1, 2, 3]),
        (ref("f2", "Figs 2-4"), [2, 3, 4]),
        ("Figures 1a and 4", [1, 4]),
        ("Supplementary Figure 2", []),
        (ref("f4", "Figure 1"), [4]),
    ],
)
def test_which_figures_a_sentence_refers_to(figures, mention, referred):
    found = figures(f"<p>See {mention}.</p>" + "".join(map(fig, range(1, 5))))
    assert [number for number, figure in enumerate(found, 1) if figure.context] == referred


def test_a_group_gives_its_caption_and_mentions(figures):
    group = (
        f'<fig-group id="g"><caption><title>Shells</title></caption>{fig(1)}{fig(2)}</fig-group>'
    )
    for figure in figures(f"<p>Look at {ref('g', 'the plate')}.</p>{group}"):
        assert (figure.caption, figure.context) == ("Shells. A crab.", ["Look at the plate."])


def test_floats_and_formulas_are_no_part_of_a_sentence(figures):
    formula = (
        "<inline-formula><alternatives><tex-math>\\documentclass{x}\\begin{document}$y$"
        "\\end{document}</tex-math><mml:math><mml:mi>y</mml:mi></mml:math></alternatives>"
        "</inline-formula>"
    )
    cited = '<sup><xref ref-type="bibr" rid="r">12</xref></sup>'
    inner = fig(2, f"Unlike {ref('f1', 'Figure 1')}.")
    body = f"<p>Cells{cited} of {formula} grow{inner} fast ({ref('f1', 'Fig. 1')}).</p>"
    back = f"<floats-group>{fig(1, '&alpha;&nbsp;cells')}</floats-group>"
    _, figure = figures(body, back=f"{back}<sub-article><body/></sub-article>")
    assert figure.context == ["Cells of y grow fast (Fig. 1)."]
    assert figure.caption == "\N{GREEK SMALL LETTER ALPHA} cells"


def test_no_dtd_or_entity_is_fetched(figures, tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (tmp_path / "secret").write_text("hidden")
        entities = (
            f'<!ENTITY a SYSTEM "{url}/a"><!ENTITY b SYSTEM "{(tmp_path / "secret").as_uri()}">'
        )
        doctype = f'<!DOCTYPE article SYSTEM "{url}/x.dtd" [{entities}<!ENTITY c "crab">]>'
        (figure,) = figures(fig(1, "A &a;&b;&c;"), doctype=doctype)
        server.shutdown()
    assert (figure.caption, requests) == ("A crab", [])


def test_no_link_leaves_the_folder(tmp_path):
    (folder := tmp_path / "article").mkdir()
    (tmp_path / "out.jpg").touch()
    (folder / "link.jpg").symlink_to(tmp_path / "out.jpg")
    (folder / "up").symlink_to(tmp_path)
    links = ["../out.jpg", tmp_path / "out.jpg", "%2e%2e/out", "link", "up/out.jpg", "file:out.jpg"]
    (folder / "a.xml").write_text(jats("".join(fig(n, href=h) for n, h in enumerate(links))))
    assert [figure.image for figure in read(folder / "a.xml")] == [None] * len(links)


def test_a_walk_reads_an_articles_images_once(tmp_path):
    (tmp_path / "media").mkdir()
    (tmp_path / "z.nxml").write_text(jats(fig(1) + fig(2, href="media/two.tif")))
    (tmp_path / "data.xml").write_text("<table/>")
    (tmp_path / "broken.xml").write_text("<article><p></article>")
    for name in ("g.001.jpg", "g.001.gif", "media/two.png", "other.jpg", "z.pdf"):
        (tmp_path / name).touch()
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    skipped = Counter()
    broken, *found = read(tmp_path, skipped=skipped)
    assert broken.error.startswith(f"{tmp_path / 'broken.xml'}: not well-formed XML")
    names = ["g.001.jpg", "media/two.png", "other.jpg"]
    assert [picture.path for picture in found] == [str(tmp_path / name) for name in names]
    assert skipped == {".xml": 1, ".zip": 1}


def test_an_article_over_the_limit_is_one_error(figures, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1_000_000)
    (record,) = figures(fig(1) + "<p>word</p>" * 100_000)
    assert "over the limit of 1 MB" in record.error


def package(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["p.zip", "p.tar.gz"])
def test_a_package_is_read_without_unpacking(tmp_path, name):
    members = {
        "a/g.001.jpg": CAT.read_bytes(),
        "a/manifest.xml": b"<manifest/>",
        "a/a.nxml": jats(fig(1, "A cat.") + fig(2, href="../b/g.002")).encode(),
        "b/g.002.jpg": COFFEE.read_bytes(),
    }
    path = package(tmp_path / name, members)
    cat, other = records(run("tag", path).stdout)
    assert (cat["id"], cat["image"]) == (f"{path}#f1", f"{path}/a/g.001.jpg")
    assert (cat["terms"][0]["term"], cat["terms"][0]["evidence"]) == ("cat", ["pixels", "caption"])
    assert "image" not in other
    assert list(tmp_path.iterdir()) == [path]


def test_a_bad_article_in_a_package_spoils_no_other(tmp_path):
    good = jats(fig(1)).encode()
    path = package(tmp_path / "p.tar.gz", {"a.xml": good[:-20], "b.xml": good})
    bad, figure = read(path)
    assert bad.error.startswith(f"{path}/a.xml: not well-formed")
    assert figure.id == f"{path}/b.xml#f1"
    path.write_bytes(path.read_bytes()[:60])
    assert "damaged, truncated" in list(read(path))[-1].error


PIECES = st.sampled_from(
    ["<p>", "</p>", fig(1), fig(2), "<fig/>", ref("f1 f9", "Figs 1-3"), "&x;", "Fig. 2-", ". ", "<"]
)


@given(st.lists(PIECES | st.text(max_size=8), max_size=12))
def test_any_article_gives_figures_or_one_error(tmp_path_factory, pieces):
    path = tmp_path_factory.mktemp("any") / "a.xml"
    path.write_text(jats(f"<p>{''.join(pieces)}</p>"), "utf-8")
    found = list(read(path))
    if any(picture.error for picture in found):
        assert len(found) == 1
    else:
        assert len({p.id for p in found}) == sum(piece.startswith("<fig") for piece in pieces)


def test_every_figure_of_a_thousand_articles(data):
    found = list(read(data / "articles/jats.tar.xz"))
    assert len({figure.id for figure in found if not figure.error}) == 5513
    assert sum(bool(figure.context) for figure in found) > 5350


def test_real_packages_and_folders_have_their_images(data):
    found = list(read(data / "articles/packages", data / "articles/with-images"))
    assert len(found) == 28
    assert all(figure.article and figure.image and figure.licence for figure in found)


def test_of_captions_in_two_languages_the_english_is_taken(figures):
    both = '<caption xml:lang="pt"><p>Um cão.</p></caption><caption xml:lang="en"><p>A dog.</p>'
    assert figures(f"<fig>{both}</caption></fig>")[0].caption == "A dog."


def test_a_figure_of_another_article_is_no_mention(figures):
    (figure,) = figures(f"<p>See Fig. 1 of Person et al. for zebras.</p>{fig(1)}")
    assert figure.context == []


def test_the_first_panel_does_not_doubt_what_the_second_shows(tmp_path, tagger):
    (tmp_path / "g.001.jpg").write_bytes(COFFEE.read_bytes())
    scores = []
    for more in ("", '<graphic xlink:href="g.001"/>'):
        (tmp_path / "a.xml").write_text(jats(fig(1, "Coffee (a) and a rocket (b).", more)))
        terms = tagger.tag(next(read(tmp_path / "a.xml"))).terms
        scores.append(max([t.visible for t in terms if t.term == "rocket"], default=0))
    assert scores[0] < 0.5 < scores[1]
