"""Times sightword beside transformers: python benchmarks/speed.py [--memory]

Needs the `torch` extra. sightword's time is the whole process, start-up included. The peer's
leaves out imports and model loading, and it only encodes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.jpg"))
COMMAND = str(Path(sys.executable).with_name("sightword"))
# Name, size, count, and the grain that gives each file the weight of a camera's.
SETS = [("500 px JPEGs", (500, 375), 1000, 3.0), ("12 MP JPEGs", (4032, 3024), 200, 4.5)]

PEER = """
import sys, time, torch
from pathlib import Path
from PIL import Image
from transformers import AutoImageProcessor, SiglipVisionModel
from sightword.vision.weights import REPOSITORY, REVISION
model = SiglipVisionModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
processor = AutoImageProcessor.from_pretrained(REPOSITORY, revision=REVISION)
paths = sorted(Path(sys.argv[1]).iterdir())
start = time.perf_counter()
with torch.inference_mode():
    for at in range(0, len(paths), 8):
        images = [Image.open(path).convert("RGB") for path in paths[at : at + 8]]
        model(**processor(images=images, return_tensors="pt"))
print(time.perf_counter() - start)
"""

ONE_AT_A_TIME = """
import sys, time
from sightword import Tagger, read
tagger, pictures = Tagger(), list(read(sys.argv[1]))[:200]
tagger.tag(pictures[0]), list(tagger.tag_all(pictures[:1]))
for work in (lambda: [tagger.tag(p) for p in pictures], lambda: list(tagger.tag_all(pictures))):
    start = time.perf_counter()
    print(len(work()) / (time.perf_counter() - start))
"""


def make_photos(folder, size, count, grain):
    """Distinct crops of the example photos, with sensor-like grain."""
    folder.mkdir()
    random = np.random.default_rng()
    noise = np.rint(random.normal(0, grain, (size[1], size[0], 1))).astype(np.int16)
    for number in range(count):
        photo = Image.open(EXAMPLES[number % len(EXAMPLES)]).convert("RGB")
        left, top, right, bottom = random.uniform(0, 0.2, 4) * (photo.size * 2)
        box = (left, top, photo.width - right, photo.height - bottom)
        pixels = np.asarray(photo.resize(size, Image.Resampling.BILINEAR, box)) + noise
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        image.save(folder / f"{number:04}.jpg", quality=90)
    return statistics.mean(path.stat().st_size for path in folder.iterdir()) / 1e6


def process(*arguments):
    """Seconds and peak megabytes of one run of the command."""
    start = time.perf_counter()
    child = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def script(source, folder):
    done = subprocess.run([sys.executable, "-c", source, folder], capture_output=True, check=True)
    return map(float, done.stdout.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="also name 10,000 photos")
    arguments = parser.parse_args()
    process("download")
    for name, call in (("--help", ["--help"]), ("One photo", ["tag", EXAMPLES[0]])):
        print(f"{name}: {statistics.median(process(*call)[0] for _ in range(7)):.2f} s")

    with tempfile.TemporaryDirectory() as scratch:
        for name, size, count, grain in SETS:
            folder = Path(scratch) / name
            megabytes = make_photos(folder, size, count, grain)
            ours, memory = process("tag", folder)
            (theirs,) = script(PEER, folder)
            single, many = script(ONE_AT_A_TIME, folder)
            print(
                f"{count} {name} of {megabytes:.2f} MB: command {count / ours:.1f}/s in "
                f"{memory:.0f} MB, transformers {count / theirs:.1f}/s, {theirs / ours:.1f}x; "
                f"tag() {single:.1f}/s, tag_all() {many:.1f}/s",
                flush=True,
            )
        if arguments.memory:
            seconds, memory = process("tag", *[Path(scratch) / SETS[0][0]] * 10)
            print(f"10,000 {SETS[0][0]}: {10_000 / seconds:.1f}/s in {memory:.0f} MB")


if __name__ == "__main__":
    main()
