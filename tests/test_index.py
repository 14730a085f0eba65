import os
import shutil
import sqlite3

import pytest
from conftest import CAT, COFFEE, EXAMPLES, run, words, write_rows

from sightword import Library, LibraryError, UsageError
from sightword.vision.encoder import PictureEncoder


def counts(report):
    return {name: n for name, n in vars(report).items() if isinstance(n, int) and n}


def found(library, query):
    return sorted(os.path.basename(path) for path in library.find(query).paths())  # noqa: PTH119


@pytest.fixture
def no_decoding(monkeypatch):
    return lambda: monkeypatch.setattr(PictureEncoder, "load", lambda _: pytest.fail("decoded"))


def test_a_second_run_does_only_what_is_new_or_changed(library, photos, tagger):
    assert counts(library.index(photos)) == {"added": 2}
    assert words(library.tags(photos / "coffee.jpg")) == words(tagger.tag(COFFEE))
    assert counts(library.index(photos)) == {"unchanged": 2}
    shutil.copyfile(EXAMPLES / "rocket.jpg", photos / "coffee.jpg")
    shutil.copyfile(CAT, photos / "copy.jpg")
    assert counts(library.index(photos)) == {"added": 1, "changed": 1, "unchanged": 1}
    assert (found(library, "coffee"), found(library, "rocket")) == ([], ["coffee.jpg"])
    assert found(library, "cat") == ["cat.jpg", "copy.jpg"]


def test_a_moved_file_keeps_its_decisions_and_a_copy_has_its_own(library, photos):
    library.index(photos)
    library.accept(photos / "cat.jpg", "Tibbles")
    library.reject(photos / "cat.jpg", "eye")
    (photos / "old").mkdir()
    shutil.copy2(photos / "cat.jpg", photos / "a copy.jpg")
    (photos / "cat.jpg").rename(photos / "old" / "renamed.jpg")
    assert counts(library.index(photos)) == {"added": 1, "moved": 1, "unchanged": 1}
    assert found(library, "tibbles") == ["renamed.jpg"]
    assert found(library, "eye") == ["a copy.jpg"]


def test_a_move_to_another_drive_keeps_decisions(library, photos, tmp_path):
    library.index(photos)
    library.accept(photos / "cat.jpg", "Tibbles")
    (tmp_path / "other").mkdir()
    shutil.copyfile(photos / "cat.jpg", tmp_path / "other" / "moved.jpg")
    (photos / "cat.jpg").unlink()
    library.index(tmp_path / "other")
    assert found(library, "tibbles") == ["moved.jpg"]


def test_files_that_swap_names_keep_their_own_decisions(library, photos, no_decoding):
    library.index(photos)
    library.accept(photos / "cat.jpg", "Tibbles")
    library.accept(photos / "coffee.jpg", "breakfast")
    for old, new in (("cat", "x"), ("coffee", "cat"), ("x", "coffee")):
        (photos / f"{old}.jpg").rename(photos / f"{new}.jpg")
    no_decoding()
    assert counts(library.index(photos)) == {"moved": 2}
    assert (found(library, "tibbles"), found(library, "breakfast")) == (["coffee.jpg"], ["cat.jpg"])


def test_a_file_that_another_replaced_is_not_found(library, photos):
    library.index(photos)
    (photos / "cat.jpg").replace(photos / "coffee.jpg")
    library.index(photos)
    assert (found(library, "cat"), found(library, "cup")) == (["coffee.jpg"], [])


def test_a_file_that_failed_is_tried_again(library, photos):
    (photos / "bad.jpg").write_bytes(b"not yet")
    for _ in range(2):
        report = library.index(photos)
        assert report.failed == 1
        assert "bad.jpg" in report.errors[0]
    shutil.copyfile(CAT, photos / "bad.jpg")
    assert counts(library.index(photos)) == {"added": 1, "unchanged": 2}


def test_only_prune_forgets_and_never_on_an_unplugged_drive(library, photos, tmp_path):
    library.index(photos)
    photos.rename(tmp_path / "away")
    with pytest.raises(UsageError, match="photos"):
        library.index(photos, prune=True)
    photos.mkdir()
    assert counts(library.index(photos, prune=True)) == {}
    (tmp_path / "away" / "cat.jpg").rename(photos / "cat.jpg")
    library.index(photos)
    named = []
    assert library.index(photos, prune=True, dry_run=True, on_forget=named.append).forgotten == 1
    assert (named, len(library)) == ([str(photos / "coffee.jpg")], 2)
    library.index(photos, prune=True)
    assert (len(library), found(library, "coffee")) == (1, [])


def test_another_model_renames_without_decoding(library, photos, no_decoding):
    shutil.copyfile(EXAMPLES / "tripod.jpg", photos / "tripod.jpg")
    library.index(photos)
    library.reject(photos / "tripod.jpg", "camera")
    no_decoding()
    assert library.index(people="neutral").renamed == 3
    assert "person" in words(library.tags(photos / "tripod.jpg"))
    assert found(library, "man") == found(library, "camera") == []
    assert library.index(photos).renamed == 0


def test_tables_and_figures(library, photos, data):
    rows = [{"image": "cat.jpg", "caption": "A tabby"}, {"id": "t", "caption": "A crab in mud"}]
    table = write_rows(photos / "rows.jsonl", rows)
    package = data / "articles/packages/elife-00353.zip"
    assert library.index(table, package).failed == 0
    assert found(library, "crab") == ["rows.jsonl#t"]
    assert counts(library.index(table, package)) == {"unchanged": len(library)}
    library.index(photos)
    assert library.tags(photos / "cat.jpg").caption == "A tabby"
    assert any(tags.id.startswith(f"{package}#") for tags in library.find("-crab"))


def test_a_name_that_is_not_text_comes_back_as_it_is(library, photos):
    odd = photos / os.fsdecode(b"caf\xe9 '\n%.jpg")
    (photos / "cat.jpg").rename(odd)
    library.index(photos)
    assert list(library.find("cat").paths()) == [str(odd)]
    library.write(photos)
    assert odd.with_name(odd.name + ".xmp").exists()


@pytest.mark.parametrize(
    ("script", "cause"),
    [("CREATE TABLE t (a)", "no sightword library"), (None, "not a database")],
)
def test_a_file_that_is_no_library_is_left_alone(tmp_path, photos, script, cause):
    path = tmp_path / "other.db"
    if script:
        sqlite3.connect(path, isolation_level=None).execute(script).connection.close()
    else:
        path.write_text("my notes\n" * 100)
    before = path.read_bytes()
    with pytest.raises(LibraryError, match=cause):
        Library(path).index(photos)
    assert path.read_bytes() == before


def test_a_newer_format_is_refused(library, photos):
    library.index(photos)
    sqlite3.connect(library.path).execute("PRAGMA user_version = 99").connection.close()
    result = run("find", "cat", "--library", library.path)
    assert (result.returncode, "upgrade" in result.stderr) == (2, True)
