import pytest

from sightword import UsageError
from sightword.files import replacing_folder


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/marker").write_text("old")
    return tmp_path / "out"


def contents(folder):
    return {path.name: path.read_text() for path in folder.parent.rglob("*") if path.is_file()}


def test_an_earlier_output_is_replaced(folder):
    with replacing_folder(folder, ["marker"], "marker") as draft:
        (draft / "marker").write_text("new")
    assert contents(folder) == {"marker": "new"}


def test_an_interruption_keeps_it(folder):
    with pytest.raises(KeyboardInterrupt), replacing_folder(folder, ["marker"], "marker") as draft:
        (draft / "marker").write_text("new")
        raise KeyboardInterrupt
    assert contents(folder) == {"marker": "old"}


def test_a_file_put_there_meanwhile_is_not_lost(folder):
    with pytest.raises(UsageError), replacing_folder(folder, ["marker"], "marker"):
        (folder / "notes").write_text("mine")
    assert contents(folder) == {"marker": "old", "notes": "mine"}
