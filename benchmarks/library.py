"""Times the library: python benchmarks/library.py PHOTOS [--size 100000]

PHOTOS is a folder of some thousand real photos. The large library has their stored terms and
embeddings many times over, each time for a small file of its own.
"""

import argparse
import io
import os
import statistics
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from PIL import Image
from running import process, serving

from sightword import Library
from sightword.library import embeddings
from sightword.library.moves import identity_of
from sightword.library.places import Place
from sightword.library.scanning import file_stamp


def enlarged(small, path, folder, size):
    stored = list(small.entries.many(range(1, len(small) + 1)))
    vectors = embeddings.load(small._database.connection, [entry.number for entry in stored])
    (model,) = small._database.connection.execute("SELECT model FROM pictures").fetchone()
    tiny = io.BytesIO()
    Image.new("RGB", (16, 16)).save(tiny, "JPEG")
    with Library(path) as large, large._database.changing() as db:
        large._database.remember("encoder", small._database.setting("encoder"))
        for at in range(size):
            file = folder / f"{2000 + at // 50_000}/trip {at // 500:04}/IMG_{at:07}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(tiny.getvalue() + str(at).encode())
            number, identity = large.entries.add(Place(str(file))), identity_of(file)
            columns = {
                "stamp": file_stamp(file),
                "sidecars": "",
                "look": os.urandom(10),
                "model": model,
            } | vars(identity)
            large.entries.update(number, record=stored[at % len(stored)].record, **columns)
            embeddings.store(db, number, vectors[at % len(stored)], best=0.13)
            large.entries.file(number)


def milliseconds(work):
    work()
    times = []
    for _ in range(7):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def time_pages(library):
    with serving(library) as address:
        for page in (
            "/",
            "/?page=900",
            "/?q=person",
            "/?q=dog+beach",
            "/?like=1",
            "/pictures/1",
            "/api/search?q=person",
            "/api/suggest?q=s",
            "/api/review?term=man",
        ):
            print(f"{page}: {milliseconds(lambda p=page: urlopen(address + p).read()):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos")
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, size = Path(name).resolve(), arguments.size
        first, _ = process("index", arguments.photos, "--library", scratch / "small")
        tagging, _ = process("tag", arguments.photos)
        print(f"First index: {tagging / first:.0%} of the rate of tag", flush=True)

        path, folder = scratch / "large", scratch / "photos"
        enlarged(Library(scratch / "small"), path, folder, size)
        print(f"{size:,} pictures: {path.stat().st_size / size / 1000:.2f} KB each")
        some = folder / "2000"
        for label, call, count in (
            ("index again", ["index", folder], None),
            ("find dog", ["find", "dog"], None),
            ("find Hund am Strand", ["find", "Hund am Strand"], None),
            ("write", ["write", some], min(size, 50_000)),
            ("write again", ["write", some], min(size, 50_000)),
            ("undo", ["undo", some], min(size, 50_000)),
        ):
            seconds, memory = process(*call, "--library", path)
            rate = f", {count / seconds:.0f} pictures/s" if count else ""
            print(f"{label}: {seconds:.2f} s in {memory:.0f} MB{rate}", flush=True)

        time_pages(path)
        library, example = Library(path), next(folder.rglob("*.jpg"))
        for query in ("dog", "dog beach", "animal -dog", "person", "Hund am Strand", None):
            options = {"query": query} if query else {"like": example}
            spent = milliseconds(lambda o=options: list(library.find(**o)[:50]))
            print(f"{query or 'like'}: {len(library.find(**options)):,} matches in {spent:.0f} ms")


if __name__ == "__main__":
    main()
