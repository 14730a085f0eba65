import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import pytest
from conftest import CAT, COMMAND, contents
from hypothesis import given, settings
from hypothesis import strategies as st

from sightword import Library
from sightword.keywords.xmp import Xmp

# Runs `write` or `undo`, and kills itself at the given step that touches a file or the library.
KILLED = """
import os, signal, sys
from sightword import Library
path, command, folder, left = *sys.argv[1:4], [int(sys.argv[4])]
def step(*_):
    left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), signal.SIGKILL)
def on_file(event, arguments):
    if event in ("open", "os.rename", "os.remove") and ".sightword-" in str(arguments):
        step()
library = Library(path)
library._database.connection.set_trace_callback(lambda sql: "intents" in sql and step())
sys.addaudithook(on_file)
getattr(library, command)(folder)
"""


def with_keywords(*words):
    document = Xmp()
    document.keywords = {"subject": list(words)}
    return bytes(document)


def is_sound(library):
    return sqlite3.connect(library.path).execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.parametrize("command", ["write", "undo"])
def test_a_kill_at_each_step_leaves_undo_exact(library, photos, command):
    (photos / "cat.xmp").write_bytes(with_keywords("eye", "mine"))
    before = contents(photos)
    library.index(photos)
    for step in range(1, 100):
        if command == "undo":
            library.write(photos)
        script = [sys.executable, "-c", KILLED, library.path, command, photos, str(step)]
        status = subprocess.run(script, check=False).returncode
        assert all(Xmp(path.read_bytes()).keywords for path in photos.glob("[!.]*.xmp"))
        library.undo(photos)
        assert contents(photos) == before
        if status != -signal.SIGKILL:
            break
    assert (status, is_sound(library)) == (0, True)
    assert step > 10


def test_a_killed_index_goes_on_and_two_processes_take_turns(library, photos):
    for number in range(150):
        shutil.copyfile(CAT, photos / f"{number}.jpg")
    before = contents(photos)
    child = subprocess.Popen([*COMMAND, "index", photos, "--library", library.path])
    while not len(library) and child.poll() is None:
        time.sleep(0.02)
    assert library.find("cat")
    child.kill()
    child.wait()
    write = [*COMMAND, "write", photos, "--library", library.path]
    children = [subprocess.Popen(write, stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(len(c.communicate()[0].splitlines()) for c in children) == [0, 152]
    library.undo(photos)
    assert (contents(photos), len(library), is_sound(library)) == (before, 152, True)


@pytest.mark.parametrize("room", [0, 40_000, 200_000])
def test_a_full_disk_damages_nothing(library, photos, room):
    resource = pytest.importorskip("resource")
    (photos / "cat.xmp").write_bytes(
        with_keywords("mine") + b" " * 10 + b"<!--" + b"x" * 300_000 + b"-->"
    )
    before = contents(photos)
    library.index(photos)
    library.close()
    result = subprocess.run(
        [*COMMAND, "write", photos, "--library", library.path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode in (1, 2)
    assert "Traceback" not in result.stderr
    assert contents(photos)["cat.xmp"] == before["cat.xmp"]
    library.undo(photos)
    assert (contents(photos), is_sound(library)) == (before, True)


def test_a_read_only_folder_is_reported_and_permissions_are_kept(library, photos):
    locked = photos / "locked"
    locked.mkdir()
    (photos / "coffee.jpg").rename(locked / "coffee.jpg")
    (photos / "cat.xmp").write_bytes(with_keywords("mine"))
    (photos / "cat.xmp").chmod(0o604)
    locked.chmod(0o555)
    # The administrator may write anywhere, unless that right is given up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if as_user and subprocess.run([*as_user, "true"], check=False).returncode:
        pytest.skip("no folder is read-only for this user")
    write = [*as_user, *COMMAND, "write", photos, "--library", library.path]
    result = subprocess.run(write, capture_output=True, text=True, check=False)
    assert (result.returncode, "Permission denied" in result.stderr) == (1, True)
    assert (photos / "cat.xmp").stat().st_mode & 0o777 == 0o604
    locked.chmod(0o755)
    assert [change.action for change in library.write(photos)] == ["created"]


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequences").resolve()
    shutil.copy(CAT, folder)
    with Library(folder / "library.sqlite") as library:
        library.index(folder / "cat.jpg")
        yield library


WORDS = st.sampled_from(["cat", "eye", "Tibbles", "R&D <1>"])


@settings(max_examples=60)
@given(
    st.none() | st.lists(WORDS, unique=True),
    st.lists(st.sampled_from(["write", "undo"]) | st.tuples(st.booleans(), WORDS), max_size=8),
)
def test_any_sequence_of_write_edit_and_undo(indexed, start, steps):
    picture = indexed.path.with_name("cat.jpg")
    sidecar = picture.with_name("cat.jpg.xmp")
    sidecar.unlink(missing_ok=True)
    indexed.index(picture)
    indexed.write(picture, restore=True)
    indexed.undo(picture)
    if start is not None:
        sidecar.write_bytes(with_keywords(*start))
    indexed.index(picture)
    theirs, ours, refused = set(start or ()), set(), set()

    def document():
        return Xmp(sidecar.read_bytes() if sidecar.exists() else None)

    for step in [*steps, "undo"]:
        if step == "write":
            indexed.write(picture)
            ours |= {"cat", "eye"} - theirs - refused
        elif step == "undo":
            indexed.undo(picture)
            ours = set()
        else:
            (adding, word), edited = step, document()
            keywords = edited.keywords
            if adding and word not in theirs | ours:
                keywords.setdefault("subject", []).append(word)
                theirs.add(word)
                refused.discard(word)
            elif not adding:
                keywords = {
                    n: [i for i in own if not i.endswith(word)] for n, own in keywords.items()
                }
                refused |= (ours | theirs) & {word}
                theirs, ours = theirs - {word}, ours - {word}
            edited.keywords = keywords
            sidecar.write_bytes(bytes(edited))
            indexed.index(picture)
        assert set(document().keywords.get("subject", ())) == theirs | ours
    assert set(document().keywords.get("hierarchicalSubject", ())) <= theirs | set(start or ())
