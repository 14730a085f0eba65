"""What the benchmarks share: made-up photos, and running the command and the server."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.jpg"))
COMMAND = str(Path(sys.executable).with_name("sightword"))
# A child's peak of memory starts from its parent's, so a small process stands between the two.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def make_photos(folder, size, count, grain, suffix=".jpg"):
    """Distinct crops of the example photos. The grain gives each the weight of a camera's."""
    import numpy as np
    from PIL import Image

    folder.mkdir()
    random = np.random.default_rng()
    noise = np.rint(random.normal(0, grain, (size[1], size[0], 1))).astype(np.int16)
    for number in range(count):
        photo = Image.open(EXAMPLES[number % len(EXAMPLES)]).convert("RGB")
        left, top, right, bottom = random.uniform(0, 0.2, 4) * (photo.size * 2)
        box = (left, top, photo.width - right, photo.height - bottom)
        pixels = np.asarray(photo.resize(size, Image.Resampling.BILINEAR, box)) + noise
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        image.save(folder / f"{number:04}{suffix}", quality=90)
    return folder


def process(*arguments, **environment):
    """Seconds and peak megabytes of one run of the command."""
    call = [sys.executable, "-S", "-c", _WATCHER, COMMAND, *map(str, arguments)]
    printed = subprocess.check_output(call, env=os.environ | environment)
    seconds, kilobytes = map(float, printed.split())
    return seconds, kilobytes * 1024 / 1e6


def rate(work, count):
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


@contextmanager
def serving(library):
    command = [COMMAND, "serve", "--port", "0", "--library", library]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stderr.readline())[0]
        finally:
            server.terminate()
