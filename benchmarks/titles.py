"""Times the store of titles: python benchmarks/titles.py DATA

It has the vital articles' titles and made-up ones, 15 million in all.
"""

import gzip
import os
import random
import sys
import tempfile
from pathlib import Path

from running import process

from sightword.readers.titles import read_titles

COUNT = 15_000_000


def write_titles(path, real):
    words, chance = [word for title in real for word in title.split()], random.Random(0)
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        file.writelines(title.replace(" ", "_") + "\n" for title in real)
        for _ in range(COUNT - len(real)):
            file.write("_".join(chance.choices(words, k=chance.randint(2, 5))) + "\n")


def main():
    data = Path(sys.argv[1])
    figures = [data / f"figures/{name}-described.jsonl.gz" for name in ("textbooks", "wikipedia")]
    tag = ["tag", *figures, data / "articles/jats.tar.xz", "--use", "text"]
    with tempfile.TemporaryDirectory() as home:
        os.environ["SIGHTWORD_HOME"], dump = home, Path(home) / "titles.gz"
        write_titles(dump, list(read_titles(str(data / "words/wikipedia-vital-titles.csv.gz"))))
        plain = [process(*call)[0] for call in (tag, [*tag[:3], *tag[4:]])]
        seconds, memory = process("wikipedia", dump)
        size = next(Path(home).glob("*.bin")).stat().st_size / 1e6
        print(f"Built in {seconds:.0f} s and {memory:.0f} MB; {size:.0f} MB on disk")
        titled = [process(*call)[0] for call in (tag, [*tag[:3], *tag[4:]])]
        for name, before, after in zip(("With articles", "Tables"), plain, titled, strict=True):
            print(f"{name}: {before:.1f} s without it, {after:.1f} s with it")


if __name__ == "__main__":
    main()
