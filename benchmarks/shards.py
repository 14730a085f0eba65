"""Times shards and Ray, and measures memory: python benchmarks/shards.py [PART]"""

import io
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from running import COMMAND, make_photos, process

COUNT, SHARDS = 1000, 4


def write_shards(folder, photos, shards):
    """As many samples as `photos`, with img2dataset's parts."""
    folder.mkdir()
    for shard in range(shards):
        with tarfile.open(folder / f"{shard:05}.tar", "w") as archive:
            for at in range(shard, len(photos), shards):
                parts = {"jpg": photos[at].read_bytes(), "json": b'{"status": "success"}'}
                for suffix, content in parts.items():
                    member = tarfile.TarInfo(f"{at:09}.{suffix}")
                    member.size, member.mtime = len(content), 0.5
                    archive.addfile(member, io.BytesIO(content))
    return folder


def own_rate(*arguments):
    """As the summary gives it, without the start of Ray."""
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=True)
    return float(re.search(r"([\d.]+)/s", done.stderr)[1])


def write_table(path, photos):
    content = [photo.read_bytes() + b"%d" % at for at, photo in enumerate(photos)]
    pq.write_table(pa.table({"jpg": content}), path, row_group_size=len(photos))


def rates(scratch, photos):
    shards = write_shards(scratch / "shards", photos, SHARDS)
    write_table(scratch / "a.parquet", photos)
    for label, call in (
        ("A folder", [photos[0].parent]),
        ("Shards", [shards, "-o", scratch / "plain"]),
        ("Parquet", [scratch / "a.parquet"]),
    ):
        seconds, peak = process("tag", *call)
        print(f"{label}: {COUNT / seconds:.1f}/s in {peak:.0f} MB", flush=True)
    plain = own_rate("tag", shards, "-o", scratch / "again")
    spread = own_rate("tag", shards, "-o", scratch / "ray", "--ray")
    print(f"One process {plain}/s, Ray {spread}/s, {spread / plain:.0%}", flush=True)


def memory(scratch, photos):
    for shards, each in ((2, 150), (20, 150), (2, 1500)):
        label = f"{shards} shards of {each}"
        folder = write_shards(scratch / label, (photos * 3)[: shards * each], shards)
        print(f"{label}: {process('tag', folder, '-o', scratch / f'out {label}')[1]:.0f} MB")


def main(*names):
    with tempfile.TemporaryDirectory() as name:
        photos = sorted(make_photos(Path(name) / "photos", (256, 192), COUNT, 3.0).iterdir())
        for part in (rates, memory):
            if part.__name__ in names or not names:
                part(Path(name), photos)


if __name__ == "__main__":
    main(*sys.argv[1:])
