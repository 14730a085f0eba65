import shutil
import sqlite3
import subprocess

import pytest
from conftest import CAT, contents, records, run
from PIL import Image

from sightword.keywords.xmp import Xmp

FLAT, TREE, TAGS = "XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList"


def edit(path, *changes):
    """As the user's own program would."""
    quiet = ["exiftool", "-q", "-overwrite_original", "-charset", "iptc=utf8"]
    subprocess.run([*quiet, *changes, path], check=True, capture_output=True)


@pytest.fixture
def cat(photos):
    (photos / "coffee.jpg").unlink()
    return photos / "cat.jpg"


@pytest.fixture
def sidecar(cat):
    return cat.with_name("cat.jpg.xmp")


@pytest.mark.parametrize("program", [None, "darktable", "digikam", "immich"])
def test_a_new_sidecar_and_its_undo(library, cat, sidecar, exiftool, program):
    before = contents(cat.parent)
    (planned,) = library.write(cat, program=program, dry_run=True)
    assert contents(cat.parent) == before
    assert library.write(cat, program=program) == [planned]
    tags = exiftool(sidecar)
    assert (tags[FLAT], tags[TREE]) == (["cat", "eye"], ["animal|cat", "eye"])
    assert tags.get(TAGS) == (["animal/cat", "eye"] if program in ("digikam", "immich") else None)
    written = contents(cat.parent)
    assert library.write(cat, program=program) == []
    assert library.undo(cat.parent, dry_run=True)[0].action == "deleted"
    assert contents(cat.parent) == written
    library.undo(cat.parent)
    assert contents(cat.parent) == before


def test_real_sidecars_keep_all_that_they_hold(library, tmp_path, data, exiftool):
    folder = tmp_path / "real"
    folder.mkdir()
    for number, real in enumerate(sorted((data / "formats/xmp").glob("*.xmp"))):
        shutil.copyfile(CAT, folder / f"{number}.jpg")
        shutil.copyfile(real, folder / f"{number}{'.jpg' * (number % 2)}.xmp")
    before, tags = contents(folder), {path: exiftool(path) for path in folder.glob("*.xmp")}
    assert {change.action for change in library.write(folder)} == {"changed"}
    assert contents(folder).keys() == before.keys()
    for path, old in tags.items():
        new = exiftool(path)
        assert "cat" in new[FLAT]
        for field in (FLAT, TREE, TAGS):
            assert set(filter(None, old.pop(field, []))) <= set(new.pop(field, []))
        assert new == old
    library.undo(folder)
    assert contents(folder) == before


def test_a_new_sidecar_hides_nothing_of_the_picture(library, cat, sidecar, exiftool):
    edit(cat, "-IPTC:Keywords=Müller", "-IPTC:Caption-Abstract=Our cat", "-XMP:Rating=4")
    edit(cat, "-XMP:Subject=Cats")
    library.write(cat, program="immich")
    tags = exiftool(sidecar)
    assert (tags["XMP-xmp:Rating"], tags["XMP-dc:Description"]) == (4, "Our cat")
    assert tags[FLAT] == tags[TREE] == tags[TAGS] == ["Cats", "Müller", "eye"]
    library.undo(cat)
    assert not sidecar.exists()


def test_undo_after_the_users_edits(library, cat, sidecar, exiftool):
    edit(sidecar, "-XMP:Subject=eye")
    library.write(cat)
    edit(sidecar, "-XMP:Subject+=Tibbles", "-XMP:Rating=5")
    assert library.undo(cat)[0].removed == ["cat"]
    tags = exiftool(sidecar)
    assert (tags[FLAT], tags["XMP-xmp:Rating"], TREE in tags) == (["eye", "Tibbles"], 5, False)


def test_a_sidecar_of_ours_that_the_user_added_to_stays(library, cat, sidecar, exiftool):
    library.write(cat)
    edit(sidecar, "-XMP:Rating=5")
    library.undo(cat)
    assert exiftool(sidecar, "-XMP:Rating", "-XMP:Subject") == {"XMP-xmp:Rating": 5}


def test_a_removed_keyword_does_not_come_back(library, cat, sidecar, exiftool):
    library.write(cat)
    edit(sidecar, "-XMP:Subject-=eye", "-XMP:HierarchicalSubject-=eye")
    assert library.write(cat) == []
    assert not library.find("eye")
    library.undo(cat)
    moved = cat.rename(cat.with_name("moved.jpg"))
    assert library.write(moved)[0].added == ["cat"]
    assert library.write(moved, restore=True)[0].added == ["eye"]


def test_undo_follows_a_move_and_outlasts_prune(library, photos):
    library.write(photos)
    for suffix in (".jpg", ".jpg.xmp"):
        (photos / f"cat{suffix}").rename(photos / f"moved{suffix}")
    (photos / "coffee.jpg").unlink()
    assert library.index(photos, prune=True).forgotten == 1
    library.undo(photos)
    assert list(contents(photos)) == ["moved.jpg"]


def test_pictures_that_share_a_sidecar(library, photos, exiftool):
    Image.open(photos / "coffee.jpg").save(photos / "cat.png")
    (photos / "cat.xmp").write_bytes(bytes(Xmp()))
    library.write(photos / "cat.jpg", photos / "cat.png")
    library.undo(photos / "cat.jpg")
    assert {"coffee", "cat"} & set(exiftool(photos / "cat.xmp")[FLAT]) == {"coffee"}


def test_lightroom_gets_sidecars_for_raw_only(library, cat, data, exiftool):
    shutil.copyfile(next((data / "formats/raw").glob("*.KDC")), cat.with_name("raw.kdc"))
    result = run("write", cat.parent, "--for", "lightroom", "--library", library.path)
    assert result.returncode == 1
    assert "--embed" in records(result.stdout)[0]["error"]
    assert sorted(contents(cat.parent)) == ["cat.jpg", "raw.kdc", "raw.xmp"]
    assert exiftool(cat.with_name("raw.xmp"))[FLAT]


def test_embedding_leaves_the_pixels_and_the_users_keywords(library, cat, exiftool):
    edit(cat, "-IPTC:Keywords=Müller")
    cat.chmod(0o640)
    pixels = Image.open(cat).tobytes()
    library.index(cat)
    library.accept(cat, "-a <b> & $c\\n")
    library.write(cat, program="lightroom", embed=True)
    assert set(exiftool(cat)[FLAT]) == {"Müller", "-a <b> & $c\\n", "cat", "eye"}
    assert (Image.open(cat).tobytes(), cat.stat().st_mode & 0o777) == (pixels, 0o640)
    assert library.index(cat).unchanged == 1
    assert library.write(cat, embed=True) == []
    library.undo(cat)
    assert exiftool(cat, "-XMP:Subject", "-XMP:HierarchicalSubject") == {}
    assert list(contents(cat.parent)) == ["cat.jpg"]


def test_a_vocabulary_as_lightroom_exports_it(library, photos, tmp_path, exiftool):
    listed = "[WHAT]\r\n\tAnimals\r\n\t\tCats\r\n\t\t\t{kitty}\r\n\t\tDogs\r\n\tDrinks\r\n"
    (tmp_path / "list.txt").write_text(listed, "utf-8-sig")
    library.write(photos, vocabulary=tmp_path / "list.txt")
    assert exiftool(photos / "cat.jpg.xmp")[TREE] == ["WHAT|Animals|Cats"]
    assert exiftool(photos / "coffee.jpg.xmp")[FLAT] == ["Drinks"]


@pytest.mark.parametrize("content", [b"", b"<x:xmpmeta", b"<notes/>", b"\xff\xd8\xff"])
def test_a_sidecar_that_does_not_parse_is_left_alone(library, photos, content):
    (photos / "cat.xmp").write_bytes(content)
    bad, good = library.write(photos)
    assert "cat.xmp: left alone" in bad.error
    assert good.action == "created"
    assert (photos / "cat.xmp").read_bytes() == content
    assert not (photos / "cat.jpg.xmp").exists()


@pytest.mark.slow
def test_darktable_reads_the_keywords(library, cat, exiftool, tmp_path):
    if not shutil.which("darktable-cli"):
        pytest.skip("darktable is not installed")
    edit(cat, "-IPTC:Keywords=Tibbles")
    library.write(cat, program="darktable")
    settings = tmp_path / "darktable"
    core = ["--core", "--configdir", settings, "--cachedir", settings, "--disable-opencl"]
    subprocess.run(["darktable-cli", cat, tmp_path / "out.jpg", *core], check=True, timeout=300)
    tags = {
        name for (name,) in sqlite3.connect(settings / "data.db").execute("SELECT name FROM tags")
    }
    assert {"animal|cat", "eye", "Tibbles"} <= tags


@pytest.mark.parametrize("embed", [False, True])
@pytest.mark.parametrize("indexed", [False, True])
def test_a_picture_that_was_edited_and_then_moved(library, cat, exiftool, embed, indexed):
    library.write(cat, embed=embed)
    library.accept(cat, "Tibbles")
    edit(cat, "-XMP:Rating=4")
    moved = cat.parent.rename(cat.parent.with_name("moved"))
    if indexed:
        library.index(moved)
        assert str(moved / "cat.jpg") in library.find("tibbles").paths()
    assert library.undo(moved)[0].removed == ["cat", "eye"]


def test_another_picture_under_an_old_name_gets_none_of_its_decisions(library, photos, tmp_path):
    library.index(photos / "cat.jpg")
    library.accept(photos / "cat.jpg", "Tibbles")
    (photos / "cat.jpg").rename(tmp_path / "kept.jpg")
    (photos / "coffee.jpg").rename(photos / "cat.jpg")
    assert "Tibbles" not in library.write(photos)[0].added
    library.index(tmp_path / "kept.jpg")
    assert library.tags(tmp_path / "kept.jpg").terms[0].term == "Tibbles"


def test_undo_follows_a_copy_and_a_sidecars_other_name(library, cat, sidecar):
    library.write(cat)
    copy = shutil.copytree(cat.parent, cat.parent.with_name("copy"))
    sidecar.rename(cat.with_suffix(".xmp"))
    library.index(copy)
    assert [change.action for change in library.undo(copy, cat.parent)] == ["deleted"] * 2


def test_a_new_field_has_the_keywords_of_earlier_runs(library, cat, sidecar, exiftool):
    library.write(cat)
    library.write(cat, program="immich")
    assert exiftool(sidecar)[TAGS] == ["animal/cat", "eye"]
    library.undo(cat)
    assert not sidecar.exists()


def test_embedded_keywords_stay_ours_and_their_removal_is_seen(library, cat, sidecar, exiftool):
    library.write(cat, embed=True)
    edit(cat, "-XMP:Subject-=eye", "-XMP:HierarchicalSubject-=eye")
    assert library.write(cat)[0].added == ["cat"]
    edit(sidecar, "-XMP:Rating=3")
    library.undo(cat)
    assert FLAT not in exiftool(sidecar)


def test_a_keyword_of_their_own_that_they_removed_stays_out(library, cat, sidecar, exiftool):
    edit(sidecar, "-XMP:Subject=eye")
    library.write(cat)
    edit(sidecar, "-XMP:Subject-=eye", "-XMP:HierarchicalSubject-=eye")
    assert library.write(cat) == []


def test_a_jpeg_does_not_share_the_sidecar_that_we_made_for_its_raw(library, cat, data, exiftool):
    shutil.copyfile(next((data / "formats/raw").glob("*.KDC")), cat.with_suffix(".kdc"))
    edit(cat, "-XMP:Subject=Mine")
    library.write(cat.parent, program="lightroom")
    library.write(cat.parent, program="darktable")
    assert exiftool(cat.with_name("cat.jpg.xmp"))[FLAT] == ["Mine", "cat", "eye"]
