"""Times tagging from text beside YAKE: python benchmarks/text_speed.py DATA

Needs `pip install yake`, which is no dependency of sightword. sightword's time is the whole
process, start-up included. YAKE's leaves out its imports, and it only extracts.
"""

import json
import statistics
import sys
import tarfile
import tempfile
import time
from itertools import islice
from pathlib import Path

import yake
from speed import process

from sightword import Picture, Tagger, read

COUNT = 20_000


def distinct(*paths):
    texts = {(p.captions[0], *p.context): None for p in read(*paths) if p.captions}
    return [{"caption": text[0], "context": list(text[1:])} for text in islice(texts, COUNT)]


def rate(work, count):
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def compare(name, rows, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    seconds, memory = process("tag", "--use", "text", path)
    extractor = yake.KeywordExtractor(n=2)
    texts = [" ".join([row["caption"], *row["context"]]) for row in rows]
    theirs = rate(lambda: [extractor.extract_keywords(text) for text in texts], len(rows))
    tagger, pictures = Tagger(use="text"), [Picture(**row) for row in rows]
    tagger.tag(pictures[0])
    many = rate(lambda: list(tagger.tag_all(pictures)), len(rows))
    single = rate(lambda: [tagger.tag(picture) for picture in pictures[::40]], len(rows) // 40)
    print(
        f"{len(rows):,} {name}: command {len(rows) / seconds:,.0f}/s in {memory:.0f} MB, "
        f"YAKE {theirs:,.0f}/s, {len(rows) / seconds / theirs:.1f}x; "
        f"tag_all() {many:,.0f}/s, tag() {single:,.0f}/s",
        flush=True,
    )


def main(data):
    articles = data / "articles/jats.tar.xz"
    described = sorted((data / "figures").glob("*-described.jsonl.gz"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "records.jsonl"
        path.write_text('{"caption": "Metal pole (hook) used to pull the crab out"}')
        print(f"One caption: {statistics.median(process('tag', path)[0] for _ in range(7)):.2f} s")
        compare("one-line captions", distinct(data / "captions/coco.jsonl.gz"), path)
        figures = distinct(articles, *described, data / "captions/conceptual.jsonl.gz")
        compare("figures", figures, path)
        seconds, memory = process("tag", "--use", "text", *[path] * 10)
        print(f"Ten times as many: {10 * len(figures) / seconds:,.0f}/s in {memory:.0f} MB")
        with tarfile.open(articles) as package:
            package.extractall(Path(folder) / "articles", filter="data")
        count = len(list(Path(folder).rglob("*.xml")))
        seconds, memory = process("tag", "--use", "text", Path(folder) / "articles")
        print(f"{count:,} JATS articles: {count / seconds:.0f}/s in {memory:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
