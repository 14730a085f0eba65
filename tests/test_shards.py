import csv
import datetime
import io
import shutil
import tarfile
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import CAT, COFFEE, records, run, words, write_rows
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from shards import data_set, padded, samples, write_shard

from sightword import Picture, Tags, UsageError, read
from sightword.parallel import cpu_limits
from sightword.vision.padding import without_bars
from sightword.writers import open_output, write
from sightword.writers.layout import Layout


def as_parquet(path, results, **kept):
    with open_output(path) as stream:
        write(results, stream, "parquet", Layout(kept=kept))
    return pq.read_table(path)


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz"])
def test_a_shard_is_tagged_from_pixels_and_captions(tmp_path, tagger, name):
    path = write_shard(tmp_path / name, samples(2))
    cat, coffee = tagger.tag_all(read(path, keep=["url", "width"]))
    assert (cat.id, cat.image) == (f"{path}#000000000", f"{path}/000000000.jpg")
    assert cat.kept == {"url": "https://example.org/000000000", "width": 256}
    assert "coffee" in words(coffee)
    assert cat.confirmed > 0


def test_patterns_walks_and_urls_give_the_same_samples(tmp_path):
    ids = data_set(tmp_path)
    (tmp_path / "00000_stats.json").write_text("{}")
    skipped = Counter()
    assert [p.id for p in read(tmp_path / "{00000..00002}.tar")] == ids
    assert [p.id for p in read(tmp_path, skipped=skipped)] == ids
    assert skipped == {".json": 1}
    for url in (f"file://{tmp_path}", f"file://{tmp_path}/0000{{0,1,2}}.tar"):
        assert [p.id for p in read(url)] == [f"file://{own}" for own in ids]
    with pytest.raises(UsageError, match=r"00003\.tar"):
        read(tmp_path / "{00000..00003}.tar")
    with pytest.raises(UsageError, match="more than"):
        read("{0..99999999999}.tar")


def test_a_samples_parts(tmp_path):
    content = [
        {"__key__": "x/1", "left.jpg": b"L", "right.JPG": b"R", "json": {"TEXT": "hi"}, "cls": 3},
        {"__key__": "x/2", "left.jpg": b"L", "right.jpg": b"R", "txt": b"\xff"},
        {"__key__": "x/3", "left.jpg": b"L", "right.jpg": b"R", "json": b"{"},
        {"__key__": "x/4", "left.jpg": b"L", "txt": b"\xef\xbb\xbfA dog\r\n"},
    ]
    path = write_shard(tmp_path / "a.tar", content)
    first, _, _, last = read(path, keep="cls")
    assert (first.image, first.caption, first.kept) == (b"L", "hi", {"cls": 3})
    assert last.caption == "A dog"
    first, *bad = read(path, image_column="right.jpg")
    assert first.image == b"R"
    for picture, cause in zip(bad, ("not UTF-8", "not valid JSON", "no picture"), strict=True):
        assert cause in picture.error
        assert picture.id.startswith(f"{path}#x/")


def test_joined_shards_are_read_to_the_end(tmp_path):
    parts = [write_shard(tmp_path / f"{n}.tar", samples(2, n)).read_bytes() for n in range(2)]
    (tmp_path / "both.tar").write_bytes(b"".join(parts))
    assert [picture.error for picture in read(tmp_path / "both.tar")] == [None] * 4


@settings(max_examples=60)
@given(share=st.floats(0, 1), at_a_block=st.booleans())
def test_a_cut_anywhere_is_reported_and_gives_no_half_sample(tmp_path_factory, share, at_a_block):
    path = write_shard(tmp_path_factory.mktemp("cut") / "a.tar", samples(4))
    whole = list(read(path))
    with tarfile.open(path) as archive:
        archive.getmembers()
        size = int(share * archive.offset)
    path.write_bytes(path.read_bytes()[: size // 512 * 512 if at_a_block else size])
    *found, last = read(path)
    assert found == whole[: len(found)]
    assert last.id == str(path)
    assert "truncated" in last.error


def test_a_damaged_header_is_not_passed_over(tmp_path):
    path = write_shard(tmp_path / "a.tar", samples(12))
    with tarfile.open(path) as archive, path.open("rb+") as file:
        file.seek(archive.getmembers()[30].offset)
        file.write(b"?" * 512)
    assert "damaged after 9 samples" in list(read(path))[-1].error


def test_parquet_of_img2dataset(tmp_path):
    rows = {"key": ["01", "02"], "caption": ["A cat", "Gone"], "jpg": [padded(CAT), None]}
    pq.write_table(pa.table(rows), path := tmp_path / "a.parquet")
    found = [(p.id, p.image, p.caption) for p in read(path)]
    assert found == [(f"{path}#01", padded(CAT), "A cat"), (f"{path}#02", None, "Gone")]


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_parquet_of_hugging_face(tmp_path, tagger, scheme):
    shutil.copy(COFFEE, tmp_path / "b.jpg")
    photos = [{"bytes": padded(CAT), "path": "gone.jpg"}, {"bytes": None, "path": "b.jpg"}]
    pq.write_table(
        pa.table({"Photo": photos, "Alt": ["x", "y"], "n": [7, 8]}), tmp_path / "a.parquet"
    )
    path = f"{scheme}{tmp_path}/a.parquet"
    assert [words(tags)[0] for tags in tagger.tag_all(read(path))] == ["cat", "coffee"]
    named = read(path, caption_column="alt", id_column="N")
    assert [(picture.id, picture.caption) for picture in named] == [("7", "x"), ("8", "y")]
    assert "no column 'nope', only Photo, Alt, n" in next(read(path, keep=["nope"])).error


def test_parquet_that_cannot_be_used(tmp_path):
    pq.write_table(pa.table({"x": [1]}), path := tmp_path / "a.parquet")
    assert "--image-column" in next(read(path)).error
    path.write_bytes(path.read_bytes()[:-9])
    assert next(read(path)).error.startswith(f"{path}: the file is truncated")


def test_parquet_output_has_the_fields_of_json_lines(tmp_path):
    data_set(tmp_path / "in", shards=1)
    call = ("tag", tmp_path / "in", "--keep", "url,width", "--keep", "exif", "--explain")
    assert run(*call, "-o", tmp_path / "a.parquet").returncode == 0
    rows = pq.read_table(tmp_path / "a.parquet").to_pylist(maps_as_pydicts="strict")
    for row, record in zip(rows, records(run(*call).stdout), strict=True):
        assert {name: row[name] for name in record} == record
        assert not any(row[name] for name in row.keys() - record.keys())


def test_kept_columns_keep_their_types_and_hide_no_result(tmp_path):
    table = pa.table(
        {
            "text": ["A dog", "A hook"],
            "score": pa.array([-0.5, float("nan")], pa.float32()),
            "day": [datetime.date(2020, 1, 2), None],
            "kind": pa.array([1, 2], pa.int8()),
            "label": [3, 4],
            "note": ["=1+1", ""],
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    call = ("tag", tmp_path / "a.parquet", "--keep", "score,day,kind,label,note")
    run(*call, "-o", tmp_path / "b.parquet")
    written = pq.read_table(tmp_path / "b.parquet")
    assert written["score"].type == pa.float32()
    for ours, theirs in (("day", "day"), ("input_kind", "kind"), ("label", "label")):
        assert written[ours] == table[theirs]
    first, second = records(run(*call).stdout)
    assert (first["day"], first["kind"], second["score"]) == ("2020-01-02", None, None)
    row = next(csv.DictReader(io.StringIO(run(*call, "--format", "csv").stdout)))
    assert (row["score"], row["note"], row["label"]) == ("-0.5", "'=1+1", "3")


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        (None, 3, [None, 3]),
        (1, 2.5, [1.0, 2.5]),
        (1, "x", ["1", "x"]),
        (2**60 + 1, 0.5, [str(2**60 + 1), "0.5"]),
        ({"a": 1}, {"a": 1, "b": 2}, [{"a": 1, "b": None}, {"a": 1, "b": 2}]),
        ({}, {}, ["{}", "{}"]),
    ],
)
def test_a_kept_column_may_change_its_type_late(tmp_path, early, late, expected):
    results = [Tags(kept={"x": value}) for value in [early] * 1000 + [late]]
    assert as_parquet(tmp_path / "a.parquet", results, x=None)["x"].to_pylist()[-2:] == expected


def test_parquet_takes_several_captions_and_names_that_are_not_text(tmp_path):
    results = [Tags("a\udcff", caption="one"), Tags("b", caption=["two", "three"])]
    table = as_parquet(tmp_path / "a.parquet", results)
    assert table["caption"].to_pylist() == [["one"], ["two", "three"]]
    assert table["id"][0].as_py() == "a\\udcff"


def test_columns_of_other_tables(tmp_path):
    (tmp_path / "a.csv").write_text("Title of it\nFile;Alt Text;Camera\na.jpg;A dog;X\n")
    write_rows(tmp_path / "a.jsonl", [{"file": "a.jpg", "alt text": "A dog", "camera": "X"}])
    for name in ("a.csv", "a.jsonl"):
        (row,) = read(
            tmp_path / name, image_column="file", caption_column="Alt Text", keep="Camera"
        )
        assert row == Picture(
            str(tmp_path / "a.jpg"), caption="A dog", kept={"Camera": "X"}, labels={}
        )


@pytest.mark.parametrize("colour", ["white", "black"])
@pytest.mark.parametrize("turn", [0, 90])
def test_padding_is_cut_off(colour, turn):
    square = Image.open(io.BytesIO(padded(COFFEE, colour))).rotate(turn)
    assert np.allclose(sorted(without_bars(square).size), (171, 256), atol=2)


def test_an_object_on_white_is_not_padding():
    image = Image.new("RGB", (256, 256), "white")
    assert without_bars(image).size == (256, 256)
    ImageDraw.Draw(image).ellipse((20, 60, 236, 196), "red")
    assert without_bars(image).size == (256, 256)


@pytest.mark.parametrize(
    ("group", "files", "limits"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "300000 100000"}, [3]),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "5", "cpu/cpu.cfs_period_us": "10"}, [1]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "10"}, []),
    ],
)
def test_a_containers_limit(tmp_path, group, files, limits):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": group}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cpu_limits(tmp_path)) == limits


def test_one_thread_gives_the_same(photos):
    assert run("tag", photos, "--threads", 1).stdout == run("tag", photos).stdout != ""


def test_a_library_takes_shards(tmp_path, library):
    ids = data_set(tmp_path.resolve() / "in", shards=1, count=2)
    assert library.index(tmp_path / "in").added == 2
    assert list(library.find("cat").paths()) == ids[:1]
    assert library.index(tmp_path / "in").unchanged == 2
    assert library.write(tmp_path / "in") == []


def test_a_compressed_shard_is_read_to_its_end_and_checked(tmp_path):
    parts = [write_shard(tmp_path / f"{n}.tar.gz", samples(9, n)).read_bytes() for n in range(2)]
    (path := tmp_path / "both.tar.gz").write_bytes(b"".join(parts))
    assert [picture.error for picture in read(path)] == [None] * 18
    path.write_bytes(parts[0][:-8] + b"\0" * 8)
    assert "CRC" in list(read(path))[-1].error


def test_what_a_shard_does_not_mean_for_us(tmp_path):
    about = {"box": [0, 0, 90, 90], "candidates": ["A"], "context": {"a": 1}, "id": 7, "image": "x"}
    content = [{"__key__": "1", "a.jpg": b"A", "b.jpg": b"B", "json": about, "blip": b"A dog"}]
    path, skipped = write_shard(tmp_path / "a.tar", content), Counter()
    (picture,) = read(path, caption_column="blip", skipped=skipped)
    assert picture == Picture(b"A", f"{path}#1", caption="A dog")
    assert skipped.total() == 1
    assert "named 'captoin'" in list(read(path, caption_column="captoin"))[-1].error


def test_a_sample_in_two_places_is_reported(tmp_path):
    content = [{"__key__": key, part: b"x"} for part in ("jpg", "txt") for key in "12"]
    assert (
        "not next to each other" in list(read(write_shard(tmp_path / "a.tar", content)))[-1].error
    )
