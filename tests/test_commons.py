import csv
import re
from pathlib import Path

import pytest
from conftest import CAT, COFFEE, run, write_rows
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sightword import Picture, Tags
from sightword.errors import InputError
from sightword.licences import notice_in
from sightword.wiki.rights import checked_licence, rights_of
from sightword.wiki.wikitext import Names, escaped

CC = "https://creativecommons.org/"
BY = CC + "licenses/by/4.0/"


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_pdf_to_a_sheet(data, tmp_path):
    pdf, sheet = data / "articles/pdf/10.1007_s00265-015-1952-7.pdf", tmp_path / "upload.csv"
    assert run("commons", pdf, "-o", sheet, "--use", "text").returncode == 0
    rows = table(sheet)
    assert len({row["file_name"] for row in rows}) == 4
    assert all(Image.open(row["path"]).width > 600 for row in rows)
    assert all(Path(row["path"]).name == row["file_name"] for row in rows)
    for part in (
        "Paired pen trial",
        "Kelly J. Robinson",
        "doi.org/10.1007/s00265",
        "{{Cc-by-4.0}}",
    ):
        assert part in rows[0]["wikitext"]


def test_what_is_left_out_and_why(tmp_path):
    Image.open(CAT).save(tmp_path / "cat.bmp")
    rows = [
        {"id": "=a", "image": str(COFFEE), "caption": "=1+1 {{Delete}} Coffee in a cup"},
        {"id": "nc", "image": str(CAT), "licence": CC + "licenses/by-nc/4.0/"},
        {"id": "lent", "image": str(CAT), "caption": "A cat. Reproduced with permission."},
        {"id": "text", "caption": "A cat"},
        {"id": "bmp", "image": "cat.bmp"},
        {"id": "gone", "image": "gone.jpg"},
    ]
    call = ["commons", write_rows(tmp_path / "in.jsonl", rows), "-o", tmp_path / "s.csv"]
    assert run(*call, "--licence", "CC-BY-SA-4.0", "--author", "A. Author").returncode == 1
    (row,) = table(tmp_path / "s.csv")
    assert (row["id"], row["licence"], row["depicts_labels"][:8]) == (
        "'=a",
        "Cc-by-sa-4.0",
        "espresso",
    )
    assert re.findall(r"\{\{(\w+)", row["wikitext"]) == ["Information", "en", "int", "Cc"]
    assert Path(row["path"]).read_bytes() == COFFEE.read_bytes()
    reasons = {row["id"]: row["reason"] for row in table(tmp_path / "s-left-out.csv")}
    causes = {
        "nc": "NC",
        "lent": "permission",
        "text": "image",
        "bmp": "format",
        "gone": "gone.jpg",
    }
    assert all(cause in reasons[name] for name, cause in causes.items())
    run(*call, "--licence", "CC0", "--author", "A. Author", "--kind", "chart")
    assert table(tmp_path / "s.csv") == []
    assert run(*call, "--licence", "CC-BY-NC-4.0").returncode == 2


@pytest.mark.parametrize(
    ("licence", "caption", "outcome"),
    [
        (BY, "A crab adapted to mud", "Cc-by-4.0"),
        (CC + "licenses/by/3.0/igo/", "", "Cc-by-3.0-igo"),
        (CC + "publicdomain/zero/1.0/", "", "Cc-zero"),
        ("Distributed under the Creative Commons Attribution License", "", "Cc-by-2.0"),
        ("Creative Commons Attribution-ShareAlike 3.0", "", "Cc-by-sa-3.0"),
        (None, "", "Cc-by-2.0"),
        (BY, "A crab. Photo licensed under CC BY-SA 2.5.", "Cc-by-sa-2.5"),
        (BY, "A crab (CC BY\u2010NC 4.0).", "NC"),
        ("Creative Commons Attribution License, which permits non-commercial use", "", "NC"),
        (CC + "licenses/by-nd/4.0", "", "ND"),
        (CC + "licenses/by-nc/4.0", "From a paper under CC BY 4.0.", "NC"),
        ("\xa9 2010 Some Press", "", "not a free"),
        (BY, "A crab. \xa9 Some Press.", "not a free"),
        (BY, "A crab. Adapted from [3].", "not a free"),
        (BY, "Crabs, taken from Person et al., 1994.", "not a free"),
        (BY, "Samples taken from the liver.", "Cc-by-4.0"),
        (BY, "(a) From [3], CC BY 4.0. (b) Reprinted from [4].", "not a free"),
        (BY, "This image is not covered by the CC BY licence.", "not a free"),
        (BY, "Created using BioRender.", "not a free"),
        (BY, "Icon from a collection (CC0).", "Cc-by-4.0"),
        (BY, "Reprinted with kind permission of Some Press.", "permission"),
    ],
)
def test_rights(licence, caption, outcome):
    try:
        found = rights_of(Picture(caption=caption, licence=licence), checked_licence("cc by 2.0"))
    except InputError as error:
        assert outcome in str(error)
    else:
        assert found.template == outcome


def test_an_articles_licence_is_not_that_of_its_data():
    data = f"The data set is available under CC BY 4.0 ({BY})."
    mine = "All data from this work are in an archive under a CC0 licence."
    assert notice_in([data, mine, "\xa9 2020 Some Press. All rights reserved."]).startswith(
        "\xa9 2020"
    )
    waiver = f"The CC0 waiver ({CC}publicdomain/zero/1.0/) applies to the data."
    grant = f"This article is licensed under CC BY-NC. {waiver}"
    assert notice_in([grant]) == "This article is licensed under CC BY-NC."


@given(st.lists(st.text() | st.text("a.%2F&;~' #:/é界", max_size=300), min_size=1, max_size=4))
def test_any_caption_gives_a_valid_name_and_plain_wikitext(captions):
    names = Names()
    given = [names(Tags(caption=c, title=c, label=c), "x", ".jpg") for c in captions * 2]
    assert len({name.casefold() for name in given}) == len(given)
    for name, caption in zip(given, captions, strict=False):
        assert len(name.encode()) <= 240
        assert not re.search(r"[#<>\[\]|{}:/\\%&~\x00-\x1f]|^\.|  ", name)
        assert not re.search(r"[<>\[\]{}|\n]|''|~~|__", escaped(caption))
