import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from sightword import Tagger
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
    return model.naming.proposer.lexicon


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
