import csv
import re
import shutil
import subprocess

import pytest
from conftest import CAT, records, run, write_rows

from sightword import Picture
from sightword.labels import Labels
from sightword.training.scoring import at_defaults, scored

METHODS = [
    "sightword",
    "Ngram-biased-SVM",
    "Direct-to-noun",
    "Most-frequent name",
    "Frequency+described",
    "BasicName-Visual",
    "BasicName-Visual+Lang",
]


def truth(*nouns):
    return Labels(Picture(), {}, 5, list(nouns), [], [])


def section(result, name):
    return [record for record in records(result.stdout) if record["section"] == name]


def test_scores_by_last_word_and_without_repeats():
    terms = [(term, 1) for term in ("tennis ball", "sky", "ball", "dog")]
    assert scored([terms], [truth("ball", "dog", "grass", "boy")]).summary() == pytest.approx(
        {"p_at_5": 2 / 5, "r_at_5": 2 / 4, "hit_at_5": 1, "average_precision": (1 + 2 / 3) / 4}
    )


def test_calibration_error_is_the_gap_in_each_bin():
    terms = [("dog", 0.95), ("cat", 0.95), ("grass", 0.75), ("sky", 0.1)]
    assert at_defaults([terms], [truth("dog", "grass", "sky")]) == pytest.approx(
        {"terms": 3, "share_right": 2 / 3, "calibration_error": (0.9 + 0.25) / 3}
    )


@pytest.fixture(scope="module")
def hostile(collection):
    """The collection, with markup and a formula in every id and caption."""
    rows = records(collection.read_text())
    for row in rows:
        row["id"] = f"=<script>alert(1)</script>{row['image']}"
        row["caption"] += ' "><img src=x>'
    return write_rows(collection.with_name("hostile.jsonl"), rows)


def test_eval_compares_every_method_and_writes_one_page(hostile, tmp_path):
    result = run("eval", hostile, "-o", tmp_path / "report")
    methods = section(result, "method")
    assert (result.returncode, [m["method"] for m in methods]) == (0, METHODS)
    assert all(m["pictures"] == 96 and m["hit_at_5"] > 0.5 for m in methods)
    assert all(m["recall"] == sorted(m["recall"]) for m in methods)
    assert len(section(result, "ablation")) == 7
    assert (tmp_path / "report/figures.jsonl").read_text() == result.stdout
    page = (tmp_path / "report/index.html").read_text()
    assert "<script>alert" not in page
    assert {source[:5] for source in re.findall(r' src="([^"]*)', page)} == {"data:"}


def test_a_caption_cannot_give_away_its_nouns(tmp_path):
    table = write_rows(tmp_path / "t.jsonl", [{"image": str(CAT), "caption": "A submarine"}])
    result = run("eval", table)
    assert [m["hit_at_5"] for m in section(result, "method")] == [0]
    assert "Only the model was scored" in result.stderr


def test_training_rows_that_are_also_tested_are_left_out(collection):
    assert "Only the model was scored" in run("eval", collection, "--train", collection).stderr


def test_eval_says_when_the_model_knows_the_pictures(data, tmp_path):
    rows = records((data / "photos/coco-train.jsonl").read_text())[:3]
    rows = [row | {"image": str(data / "photos" / row["image"]), "nouns": ["a"]} for row in rows]
    result = run("eval", write_rows(tmp_path / "t.jsonl", rows), "--format", "table")
    assert "trained on 3 of these 3 pictures" in result.stderr
    assert "P@5" in result.stdout


def entries(folder):
    with (folder / "catalogue.csv").open(newline="") as file:
        return {row["concept"]: row for row in csv.DictReader(file)}


def test_a_catalogue_of_the_users_names(hostile, tmp_path):
    assert run("catalogue", hostile, "-o", tmp_path / "names").returncode == 0
    tabby = entries(tmp_path / "names")["tabby.n.01"]
    assert (tabby["names"], tabby["shares"]) == ("moggo", "1.00")
    assert tabby["examples"].startswith("'=<script>")
    page = (tmp_path / "names/index.html").read_text()
    assert "<img src=x>" not in page
    pictures = re.findall(r' src="([^"]*)', page)
    assert pictures
    assert all((tmp_path / "names" / picture).is_file() for picture in pictures)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_catalogue_can_be_searched(hostile, tmp_path):
    run("catalogue", hostile, "-o", tmp_path / "names")
    page = tmp_path / "names/index.html"
    typing = "<script>search.value = 'MOGGO tab'; search.dispatchEvent(new Event('input'))</script>"
    page.write_text(page.read_text().replace("</body>", typing))
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    sections = re.findall("<section[^>]*>", shown)
    left = [tag for tag in sections if " hidden" not in tag]
    assert 0 < len(left) < len(sections)
    assert all("tabby" in tag for tag in left)


def test_the_models_own_catalogue(tmp_path):
    assert run("catalogue", "-o", tmp_path / "names").returncode == 0
    assert entries(tmp_path / "names")["beagle.n.01"]["names"].startswith("dog")
