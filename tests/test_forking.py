"""The command tags much text in several processes."""

import subprocess
import time
from pathlib import Path

import pytest
from conftest import CAT, COMMAND, records, run, write_rows

from sightword import read
from sightword.bulk.forking import can_fork

pytestmark = pytest.mark.skipif(not can_fork(), reason="needs Linux and two cores")
THINGS = ["dog", "hook", "xylem cell", "fire hydrant", "belief", "crab", "Eiffel Tower"]


def captions(count):
    texts = (f"A {THINGS[n % 7]} beside {n} {THINGS[n % 5]}s" for n in range(count))
    return [{"caption": text} for text in texts]


def test_the_records_are_those_of_the_library_in_order(tmp_path, tagger):
    rows = [*captions(2000), {"image": str(CAT)}, {"id": "bad"}, *captions(3)]
    for at in (5, 700, 1400):
        rows[at] = {"caption": "Der Hund läuft mit einem Ball über die Wiese"}
    path = write_rows(tmp_path / "a.jsonl", rows)
    done = run("tag", path)
    assert records(done.stdout)[:2000] == [t.to_dict() for t in tagger.tag_all(read(path))][:2000]
    assert [row["kind"] for row in records(done.stdout)[2000:]] == ["photo", *[None] * 4]
    assert done.returncode == 1
    assert done.stderr.count("not in English") == 1


def test_the_workers_end_with_the_command(tmp_path):
    path = write_rows(tmp_path / "a.jsonl", captions(20_000))
    with subprocess.Popen([*COMMAND, "tag", path], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.kill()
        assert len(workers) > 1
        deadline = time.monotonic() + 60
        while process.stdout.read1():  # the pipe closes only when they have all ended
            assert time.monotonic() < deadline
