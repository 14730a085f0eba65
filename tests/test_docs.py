"""Runs the examples of the docs, in a folder that has every file that they name."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer
from conftest import CAT, EXAMPLES, run, write_rows
from shards import data_set

from sightword import Library
from sightword.cli import app
from sightword.cli.library import excluded_as_words
from sightword.files import cache_folder

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
# These wait, reach another machine, or read outside data. Other tests cover them.
ONLY_PARSED = re.compile(r"serve|--contact|--ray|INPUT|/srv/|flickr8k|textbooks|&& cp|--embed")
TRAINING = re.compile(r" (?:fit|eval|catalogue) |--model")
ARTICLE = """<article xmlns:xlink="http://www.w3.org/1999/xlink"><body><p>Figure 1 shows a cat.</p>
<fig id="f1"><label>Figure 1</label><caption><p>A cat.</p></caption>
<graphic xlink:href="cat"/></fig>
</body></article>"""


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for kind, text in blocks(page) if not kind for line in text.splitlines())
    return [line for line in lines if line.startswith("sightword ")]


@pytest.fixture
def desk(tmp_path, collection, monkeypatch):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/cache").symlink_to(cache_folder("compiled").parent)
    monkeypatch.setenv("SIGHTWORD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("examples", "holiday", "photos", "Pictures"):
        shutil.copytree(EXAMPLES, tmp_path / name)
    (tmp_path / "articles").mkdir()
    (tmp_path / "articles/a.xml").write_text(ARTICLE)
    shutil.copy(CAT, tmp_path / "articles")
    shutil.copy(CAT, tmp_path / "photo.jpg")
    for name in ("my-keywords.txt", "headings.txt", "words.txt"):
        (tmp_path / name).write_text("cat\ncup\n")
    (tmp_path / "enwiki-latest-all-titles-in-ns0").write_text("Cat\nCoffee_cup\n")
    subprocess.run(["gzip", tmp_path / "enwiki-latest-all-titles-in-ns0"], check=True)
    data_set(tmp_path / "laion", shards=100, count=1)

    rows = [json.loads(line) for line in collection.read_text().splitlines()]
    lines = [f"{collection.parent / row['image']},{row['caption']}\n" for row in rows]
    for name in ("captions.csv", "train.csv", "test.csv"):
        (tmp_path / name).write_text("image,caption\n" + "".join(lines))
    things = [
        "cat",
        "dog",
        "hook",
        "crab",
        "cup",
        "tree",
        "boat",
        "hat",
        "fish",
        "bell",
        "drum",
        "fox",
        "owl",
        "pen",
        "cake",
        "kite",
    ]
    figures = [{"caption": f"A {t} as an example of success", "visible": [t]} for t in things]
    for name in ("labelled.jsonl", "test.jsonl"):
        write_rows(tmp_path / name, figures)
    labels = "".join(f"{row['caption']},{row['visible'][0]}\n" for row in figures)
    (tmp_path / "labelled.csv").write_text("caption,visible\n" + labels)
    ratings = [(t, 5) for t in things] + [(t, 1) for t in ["idea", "hope", "luck", "fate", "truth"]]
    (tmp_path / "ratings.csv").write_text(
        "word,concreteness\n" + "".join(f"{word},{value}\n" for word, value in ratings)
    )
    return tmp_path


def run_examples(page, desk, training):
    for kind, text in blocks(page):
        calls = [[sys.executable, "-c", text]] if kind == "python" else []
        for line in text.splitlines() if not kind else ():
            is_run = not ONLY_PARSED.search(line) and (training or not TRAINING.search(line))
            if line.startswith("sightword ") and is_run:
                command = f'sightword() {{ {shlex.quote(sys.executable)} -m sightword "$@"; }}'
                calls.append(["bash", "-c", f"{command}; {line}"])
        for call in calls:
            done = subprocess.run(call, cwd=desk, capture_output=True, text=True, check=False)
            assert done.returncode == 0, f"{call[-1]}\n{done.stderr}"


def pages_with(wanted):
    return pytest.mark.parametrize("page", list(filter(wanted, PAGES)), ids=lambda page: page.name)


@pages_with(lambda page: commands(page) and not page.name.startswith(("paper", "dev", "train")))
def test_the_examples_run(page, desk):
    run_examples(page, desk, training=False)


@pytest.mark.slow
@pages_with(lambda page: page.name in ("training.md", "articles.md", "serve.md"))
def test_the_examples_that_train_run(page, desk):
    with Library(desk / "home/library.sqlite") as library:
        library.index(desk / "captions.csv")
        library.rename(range(1, 25), "cat", "moggo")
    run_examples(page, desk, training=True)


@pages_with(commands)
def test_every_command_is_one_that_sightword_takes(page):
    for line in commands(page):
        _, name, *arguments = shlex.split(re.split(" && | [<>] ", line)[0], comments=True)
        COMMANDS[name].make_context(name, excluded_as_words(arguments))


@pages_with(bool)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(name):
    (example,) = re.findall(r"Example: sightword (.*)", COMMANDS[name].help)
    given, *arguments = shlex.split(example)
    COMMANDS[given].make_context(given, excluded_as_words(arguments))
    assert given == name


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ca", ["catalogue"]),
        ("tag --thr", ["--threads"]),
        ("write --for d", ["darktable", "digikam"]),
    ],
)
def test_the_shell_completes(typed, offered):
    line = {"COMP_WORDS": f"sightword {typed}", "COMP_CWORD": len(typed.split())}
    assert run(_SIGHTWORD_COMPLETE="complete_bash", **line).stdout.split() == offered
