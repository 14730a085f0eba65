import shutil
import subprocess
import time

import pyarrow.parquet as pq
import pytest
from conftest import COMMAND, records, run
from shards import data_set, outputs, samples, write_shard


@pytest.fixture
def folders(tmp_path):
    return tmp_path / "in", tmp_path / "out"


def tag(*arguments):
    return run("tag", "--use", "text", *arguments)


def written(folder):
    return [record["id"] for text in outputs(folder).values() for record in records(text)]


def test_a_second_run_does_only_what_is_missing(folders):
    source, target = folders
    ids = data_set(source)
    assert tag(source / "{00000..00001}.tar", "-o", target).returncode == 0
    (target / "00001.jsonl").unlink()
    untouched = (target / "00000.jsonl").stat()
    done = tag(source, "-o", target)
    assert "2 done now, 1 done before (4 records, 0 with an error), 0 failed" in done.stderr
    assert "Records: 8, 0 with an error" in done.stderr
    assert (target / "00000.jsonl").stat().st_ino == untouched.st_ino
    assert written(target) == ids
    moved = source.rename(source.with_name("moved"))
    assert "0 done now, 3 done before" in tag(moved, "-o", target).stderr


def test_nothing_else_is_mixed_in(folders, tmp_path):
    source, target = folders
    data_set(source, shards=1)
    other = write_shard(tmp_path / "other/00000.tar", samples(2, 9))
    tag(source, "-o", target)
    before = outputs(target)
    for call, cause in (
        ((source, "-o", target, "--top", 3), "--top was 10 and is now 3"),
        ((other, "-o", target), "is the output of"),
        ((source, "-o", other.parent), "holds other files"),
        ((source, "-o", source), "is an input"),
    ):
        done = tag(*call)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert outputs(target) == before
    assert tag(source / "00000.tar", other, "-o", target).returncode == 0
    assert len(records((target / "other/00000.jsonl").read_text())) == 2
    assert outputs(target) == before


def test_a_bad_sample_is_a_record_and_a_cut_shard_is_not_done(folders):
    source, target = folders
    ids = data_set(source, shards=2)
    write_shard(source / "00002.tar", [*samples(1, 2), {"__key__": "bad", "jpg": b"no"}])
    whole = (source / "00001.tar").read_bytes()
    (source / "00001.tar").write_bytes(whole[: len(whole) * 2 // 3])
    done = run("tag", source, "-o", target)
    assert done.returncode == 1
    assert "00001.tar: the shard is truncated" in done.stderr
    assert "00002.tar/bad.jpg: the file is damaged" in done.stderr
    assert list(outputs(target)) == ["00000.jsonl", "00002.jsonl"]
    assert len(records((target / "_incomplete/00001.jsonl.part").read_text())) == 2
    (source / "00001.tar").write_bytes(whole)
    assert run("tag", source, "-o", target).returncode == 0
    assert written(target)[:8] == ids
    assert not list(target.glob("_incomplete/*"))


def test_after_a_kill_every_sample_is_there_once(folders):
    source, target = folders
    ids = data_set(source, shards=4, count=12)
    call = ["tag", "--use", "pixels", source, "-o", target]
    with subprocess.Popen([*COMMAND, *call]) as process:
        while not list(target.glob(".00001.*")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert written(target) == ids[:12]
    assert run(*call).returncode == 0
    assert written(target) == ids
    assert not list(target.rglob("*.tmp"))


def test_parquet_shards_to_a_url(folders):
    source, target = folders
    ids = data_set(source, shards=2)
    call = ("--format", "parquet", "--keep", "url", "-o")
    assert tag(f"file://{source}", *call, f"file://{target}").returncode == 0
    assert "0 done now" in tag(f"file://{source}", *call, f"file://{target}").stderr
    assert pq.read_table(target)["id"].to_pylist() == [f"file://{own}" for own in ids]
    shutil.rmtree(source)
    assert (
        tag(*sorted(target.glob("*.parquet")), "--image-column", "doi", *call, source).returncode
        == 0
    )
    assert pq.read_table(source)["url"] == pq.read_table(target)["url"]


def test_a_folder_of_parquet_has_one_schema(folders):
    source, target = folders
    for number, (score, caption) in enumerate([(None, "A dog"), (0, "A cat"), (0.5, ["A", "B"])]):
        sample = {"__key__": "1", "json": {"score": score, "caption": caption}}
        write_shard(source / f"{number}.tar", [sample])
        done = tag(source, "-o", target, "--format", "parquet", "--keep", "score", "--explain")
        assert done.returncode == 0
    table = pq.read_table(target)
    assert table["score"].to_pylist() == [None, 0, 0.5]
    assert table["caption"].to_pylist() == [["A dog"], ["A cat"], ["A", "B"]]


def test_a_folder_is_not_mistaken_for_done(folders):
    source, target = folders
    source.mkdir()
    (source / "a.parquet").touch()
    assert "only when you name it" in tag(source, "-o", target).stderr
    assert not target.exists()
    (source / "a.tar.gz").write_bytes(b"")
    assert "1 failed" in tag(source, "-o", target).stderr
