import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from unittest.mock import patch

import pytest
from conftest import CAT, COMMAND, records, run, write_rows
from shards import data_set, outputs


def processes(pattern):
    """The ids of those that this test started, by their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = os.environ["PYTEST_CURRENT_TEST"].split()[0] in (path / "environ").read_text()
            if is_ours and re.search(pattern, (path / "cmdline").read_text()):
                found.append(int(path.name))
        except (OSError, ValueError):
            continue
    return found


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.02)


@pytest.fixture
def cluster(monkeypatch):
    """The address of a head without cores, and two nodes of one core each."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    from ray.cluster_utils import Cluster

    with patch("ray._private.node.Node.start_api_server"):
        nodes = Cluster(initialize_head=True, head_node_args={"num_cpus": 0})
    try:
        for _ in range(2):
            nodes.add_node(num_cpus=1)
        yield nodes.address
    finally:
        nodes.shutdown()


@pytest.mark.skipif(not Path("/proc/net").exists(), reason="needs Linux")
def test_a_local_ray_stays_on_loopback_and_survives_a_dead_worker(tmp_path):
    ids, target = data_set(tmp_path / "in", shards=4, count=24), tmp_path / "out"
    call = [*COMMAND, "tag", "--use", "pixels", tmp_path / "in", "-o", target, "--ray"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_for(lambda: list(target.glob(".*.tmp")), process)
        (raylet,) = processes("^[^\0]*raylet\0")
        assert "--node_ip_address=127.0.0.1" in Path(f"/proc/{raylet}/cmdline").read_text()
        assert not processes(r"^[^\0]*\0[^\0]*\0?[^\0]*dashboard\.py")
        family = Path(f"/proc/{raylet}/task/{raylet}/children").read_text().split()
        titles = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in family}
        os.kill(next(int(pid) for pid in family if "_on_worker" in titles[pid]), signal.SIGKILL)
        printed, messages = process.communicate()
    assert (process.returncode, printed) == (0, b""), messages
    assert [row["id"] for text in outputs(target).values() for row in records(text)] == ids
    assert not list(target.rglob("*.tmp"))


def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = run("tag", CAT, "--ray-address", f"127.0.0.1:{unused.getsockname()[1]}")
    assert done.returncode == 2
    assert "cannot reach Ray" in done.stderr


@pytest.mark.slow
def test_a_cluster_gives_the_rows_of_one_process(tmp_path, cluster):
    data_set(tmp_path / "in", shards=5, count=10)
    for name, extra in (("plain", []), ("ray", ["--ray-address", cluster])):
        assert run("tag", "in", "-o", name, "--keep", "url", *extra, cwd=tmp_path).returncode == 0
    assert outputs(tmp_path / "ray") == outputs(tmp_path / "plain") != {}


@pytest.mark.slow
def test_tables_and_articles_on_a_cluster(tmp_path, cluster, data):
    shutil.copy(CAT, tmp_path)
    rows = [{"image": "cat.jpg"}, {"image": "gone.jpg"}, {"caption": "A hook"}] * 30
    inputs = [write_rows(tmp_path / "rows.jsonl", rows).name]
    inputs += [data / "articles" / name for name in ("with-images", "packages", "tei")]
    plain = run("tag", *inputs, cwd=tmp_path)
    spread = run("tag", *inputs, "--ray-address", cluster, cwd=tmp_path)
    assert spread.returncode == plain.returncode == 1
    for ours, theirs in zip(records(spread.stdout), records(plain.stdout), strict=True):
        scores = [{t["term"]: t["visible"] for t in row.pop("terms")} for row in (ours, theirs)]
        assert scores[0] == pytest.approx(scores[1], abs=2e-4)
        assert ours == theirs


@pytest.mark.slow
def test_a_run_on_ray_that_was_killed_is_completed(tmp_path, cluster):
    ids, target = data_set(tmp_path / "in", shards=6, count=24), tmp_path / "out"
    call = ["tag", "--use", "pixels", tmp_path / "in", "-o", target, "--ray-address", cluster]
    with subprocess.Popen([*COMMAND, *call]) as process:
        wait_for(lambda: outputs(target), process)
        process.kill()
    assert len(outputs(target)) < 6
    assert run(*call).returncode == 0
    assert [row["id"] for text in outputs(target).values() for row in records(text)] == ids
