"""Prints the table of docs/speed.md: python benchmarks/speed.py DATA [PART...]

Needs the extras `dev` and `torch`, and `pip install yake`, which is no dependency of sightword.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import httpx
import pypdfium2
import yake
from lxml import etree
from running import EXAMPLES, make_photos, process, rate, serving
from shards import write_shards

from sightword import Tagger, read
from sightword.files import cache_folder

CLIENTS, CAPTIONS = 8, 20_000
HEADER = ("Input", "Command", "`tag_all`", "`tag`", "API", "Memory", "Peer or limit", "Against it")


def show(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def number(value):
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def row(name, ours, peers=(), others=(None, None, None)):
    """`ours` is the command's rate and memory; `others` the rates of the other interfaces."""
    theirs = "; ".join(f"{peer} {number(value)}" for peer, value in peers)
    ratios = "; ".join(f"{ours[0] / value:.2f}x" for _, value in peers)
    show(name, *map(number, (ours[0], *others)), f"{ours[1]:.0f} MB", theirs, ratios)


def command(count, *arguments, **environment):
    seconds, memory = process(*arguments, **environment)
    return count / seconds, memory


def peer(name, folder):
    script = Path(__file__).with_name("peers.py")
    done = subprocess.run([sys.executable, script, name, folder], capture_output=True, check=True)
    return name, float(done.stdout.split()[-1])


def interfaces(source, most):
    """The rates of `tag_all`, `tag` and the API, each with the model loaded."""
    tagger, records = Tagger(), list(islice(read(source), most))
    some = records[:: max(len(records) // 500, 1)] if records[0].image is None else records[:100]
    tagger.tag(records[0]), list(tagger.tag_all(records[:1]))
    many = rate(lambda: list(tagger.tag_all(records)), len(records))
    single = rate(lambda: list(map(tagger.tag, some)), len(some))

    def post(record):
        files = {"image": ("a", Path(record.path).read_bytes())} if record.path else None
        form = {"caption": record.captions, "context": list(record.context)}
        client.post("/api/tag", data=form, files=files).raise_for_status()

    with (
        serving("none.sqlite") as address,
        httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        post(records[0])
        sent = records[:2000]
        return many, single, rate(lambda: list(pool.map(post, sent)), len(sent))


def copies(folder, originals, count):
    folder.mkdir()
    for at in range(count):
        shutil.copyfile(
            original := originals[at % len(originals)], folder / f"{at}{original.suffix}"
        )
    return folder


def table(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def jpegs(data, scratch):
    for name, size, count, grain in (
        ("500 px", (500, 375), 1000, 3),
        ("12 MP", (4032, 3024), 200, 4.5),
    ):
        folder = make_photos(scratch / name, size, count, grain)
        peers = [peer("transformers", folder), peer("OpenVINO", folder)]
        row(
            f"{count:,} JPEGs of {name}",
            command(count, "tag", folder),
            peers,
            interfaces(folder, 200),
        )


def formats(data, scratch):
    for name, folder in (
        ("PNGs of 0.8 MP", make_photos(scratch / "png", (1024, 768), 200, 3, ".png")),
        (
            "HEICs of phones",
            copies(
                scratch / "heic", [data / f"formats/heif/{n}.heic" for n in ("pug", "arrow")], 200
            ),
        ),
        ("RAW files (DNG)", copies(scratch / "raw", [data / "formats/raw/test.dng"], 200)),
    ):
        few = copies(scratch / "few", sorted(folder.iterdir()), 32)
        row(
            f"200 {name}",
            command(200, "tag", folder),
            [peer("transformers", few)],
            interfaces(folder, 64),
        )
        shutil.rmtree(few)


def with_captions(data, scratch):
    photos = sorted(make_photos(scratch / "photos", (500, 375), 1000, 3).iterdir())
    alone = [("pictures alone", command(1000, "tag", photos[0].parent)[0])]
    texts = [record.caption for record in read(data / "captions/conceptual.jsonl.gz")][-1000:]
    pairs = zip(photos, texts, strict=True)
    path = table(scratch / "pairs.jsonl", ({"image": str(p), "caption": t} for p, t in pairs))
    home = scratch / "home/cache"
    home.mkdir(parents=True)
    for kept in cache_folder("compiled").parent.iterdir():  # all but the vectors of terms
        if kept.name != "embeddings":
            (home / kept.name).symlink_to(kept)
    cold = command(1000, "tag", path, SIGHTWORD_HOME=str(home.parent))
    row("The 500 px JPEGs with web captions, caches cold", cold, alone)
    process("tag", path)
    row("The same, caches warm", command(1000, "tag", path), alone, interfaces(path, 200))
    shards = write_shards(scratch / "shards", photos, 4)
    row("The pictures in 4 shards", command(1000, "tag", shards, "-o", scratch / "out"), alone)
    limited = {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    process("download", **limited)
    row("200 of them, limited to AVX2", command(200, "tag", *photos[:200], **limited))


def captions(data, scratch):
    described = sorted((data / "figures").glob("*-described.jsonl.gz"))
    for name, sources in (
        ("one-line captions of COCO", [data / "captions/coco.jsonl.gz"]),
        ("web captions", [data / "captions/conceptual.jsonl.gz"]),
        ("figures with their context", [data / "articles/jats.tar.xz", *described]),
    ):
        texts = list({(p.captions[0], *p.context): None for p in read(*sources) if p.captions})
        texts = texts[:CAPTIONS]
        path = table(scratch / "a.jsonl", ({"caption": t[0], "context": t[1:]} for t in texts))
        find = yake.KeywordExtractor(n=2).extract_keywords
        theirs = rate(lambda f=find, t=texts: list(map(f, map(" ".join, t))), len(texts))
        ours = command(len(texts), "tag", path)
        row(f"{len(texts):,} {name}", ours, [("YAKE", theirs)], interfaces(path, CAPTIONS))
    row("Ten times the figures", command(10 * len(texts), "tag", *[path] * 10))


def articles(data, scratch):
    with tarfile.open(data / "articles/jats.tar.xz") as package:
        package.extractall(scratch / "jats", filter="data")
    paths = list((scratch / "jats").rglob("*.xml"))
    parsing = rate(lambda: [etree.parse(path).getroot().tag for path in paths], len(paths))
    ours = command(len(paths), "tag", "--use", "text", scratch / "jats")
    row(f"{len(paths):,} JATS articles, text alone", ours, [("lxml, parsing only", parsing)])
    folder = copies(scratch / "pdf", sorted((data / "articles/pdf").glob("*.pdf")), 70)
    pages = [page for path in folder.iterdir() for page in pypdfium2.PdfDocument(path)]
    limit = rate(lambda: [page.get_textpage().get_text_range() for page in pages], len(pages))
    name, peers = f"{len(pages):,} pages of PDF", [("PDFium, text only", limit)]
    row(f"{name}, text alone", command(len(pages), "tag", "--use", "text", folder), peers)
    process("tag", folder)
    row("The same with their pictures", command(len(pages), "tag", folder), peers)
    row("The same, `commons`", command(len(pages), "commons", folder, "-o", scratch / "a.csv"))


def starts(data, scratch):
    caption = table(scratch / "one.jsonl", [{"caption": "Metal pole used to pull the crab out"}])
    print("\n| Whole process | Seconds |\n|---|---|")
    for name, call in (
        ("One photo", ["tag", EXAMPLES[0]]),
        ("One caption", ["tag", caption]),
        ("`concreteness hook`", ["concreteness", "hook"]),
        ("`--help`", ["--help"]),
    ):
        show(name, f"{statistics.median(process(*call)[0] for _ in range(9)):.2f}")


def main(data, *names):
    data = Path(data).resolve()
    process("download", "--all")
    show(*HEADER)
    show(*["---"] * len(HEADER))
    for part in (jpegs, formats, with_captions, captions, articles, starts):
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as scratch:
                part(data, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
