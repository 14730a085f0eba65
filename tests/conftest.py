import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from sightword import Library, Tagger
from sightword.model import Model

EXAMPLES = Path(__file__).parent.parent / "examples"
CAT, COFFEE = EXAMPLES / "cat.jpg", EXAMPLES / "coffee.jpg"
COMMAND = [sys.executable, "-m", "sightword"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SIGHTWORD_TEST_DATA")
    if not folder:
        pytest.skip("SIGHTWORD_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tagger():
    return Tagger()


@pytest.fixture(scope="session")
def model():
    return Model()


@pytest.fixture(scope="session")
def lexicon(model):
    return model.naming.method.knowledge.lexicon


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """A table of crops of the example photos, by someone who calls a cat a "moggo"."""
    folder, random = tmp_path_factory.mktemp("collection"), np.random.default_rng(0)
    captions = {
        "cat": ["A moggo with long whiskers.", "The face of a moggo."],
        "coffee": ["A cup on a saucer.", "A mug of coffee on a table."],
        "rocket": ["A rocket beside a tower at night."],
        "tripod": ["A man with a camera.", "An idiot with a camera on a tripod."],
    }
    rows = []
    for name, texts in captions.items():
        photo = Image.open(EXAMPLES / f"{name}.jpg")
        for number in range(24):
            left, top, right, bottom = random.uniform(0, 0.2, 4) * (photo.size * 2)
            crop = photo.crop((left, top, photo.width - right, photo.height - bottom))
            crop.save(folder / f"{name}-{number}.jpg")
            rows.append({"image": f"{name}-{number}.jpg", "caption": texts[number % len(texts)]})
    return write_rows(folder / "captions.jsonl", rows)


@pytest.fixture
def photos(tmp_path):
    """A folder with cat.jpg and coffee.jpg."""
    folder = tmp_path.resolve() / "photos"
    folder.mkdir()
    for photo in (CAT, COFFEE):
        shutil.copyfile(photo, folder / photo.name)
    return folder


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library.sqlite") as opened:
        yield opened


@pytest.fixture(scope="session")
def exiftool():
    """Reads a file's tags, by group and name. A list of one item stays a list."""
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")

    def tags(path, *arguments):
        command = ["exiftool", "-json", "-struct", "-G1", *(arguments or ["-XMP:all"]), path]
        (found,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        return {name: value for name, value in found.items() if name != "SourceFile"}

    return tags


@contextmanager
def serving(library):
    """Gives the address of a running `sightword serve`."""
    command = [*COMMAND, "serve", "--port", "0", "--library", library]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stderr.readline())[0]
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def run(*arguments, cwd=None, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        check=False,
    )


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def words(tags):
    return [term.term for term in tags.terms]
