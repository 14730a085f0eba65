import contextlib
import csv
import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest
from conftest import CAT, COFFEE, COMMAND, EXAMPLES, records, run


@pytest.fixture
def long_table(tmp_path):
    path = tmp_path / "long.jsonl"
    path.write_text((json.dumps({"image": str(CAT)}) + "\n") * 5000)
    return path


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_pipe_gets_json_lines_and_nothing_else():
    result = run("tag", "cat.jpg", "coffee.jpg", "--top", 1, "--use", "pixels", cwd=EXAMPLES)
    cat, coffee = records(result.stdout)
    assert (result.returncode, cat["id"], coffee["id"]) == (0, "cat.jpg", "coffee.jpg")
    assert set(cat) == {"id", "image", "caption", "context", "kind", "error", "terms"}
    (term,) = cat["terms"]
    assert set(term) == {
        "term",
        "visible",
        "keyword",
        "concept",
        "specific",
        "wikidata",
        "evidence",
    }


def test_explain_in_every_format():
    (record,) = records(run("tag", CAT, "--explain").stdout)
    why = record["terms"][0]["explanation"]
    assert "tabby.n.01" in why["concepts"]
    assert "tabby" in why["alternatives"]
    assert why["scores"]["chosen"] > 0.5
    (row,) = csv.DictReader(run("tag", CAT, "--explain", "--format", "csv").stdout.splitlines())
    assert json.loads(row["explanation"])[0] == why
    assert "tabby.n.01" in run("tag", CAT, "--explain", "--format", "table").stdout


def test_a_row_without_the_evidence_is_an_error_with_its_line(tmp_path):
    (tmp_path / "in.csv").write_text("id,image,caption\n1,,a dog\n2,,\n")
    record, _ = records(run("tag", "in.csv", "--use", "pixels", cwd=tmp_path).stdout)
    assert record["error"] == "in.csv, line 2: the row has no image"
    errors = [record["error"] for record in records(run("tag", "in.csv", cwd=tmp_path).stdout)]
    assert errors == [None, "in.csv, line 3: the row has no image and no caption"]


def test_a_terminal_gets_a_table_and_a_bar(tmp_path):
    shutil.copy(CAT, tmp_path / "[bold]\x1b]0;title\x07.jpg")
    shown = on_a_terminal("tag", tmp_path)
    assert "PICTURE" in shown
    assert "/s," in shown
    assert "[bold]\\x1b]0;title\\x07.jpg" in shown
    assert "\x1b]0" not in shown


def test_csv_by_extension_keeps_text_from_becoming_a_formula(tmp_path):
    table = tmp_path / "in.jsonl"
    table.write_text(json.dumps({"id": "=1+1", "image": str(CAT), "caption": '@x, "y"\nz'}))
    assert run("tag", table, "-o", tmp_path / "out.csv").stdout == ""
    with (tmp_path / "out.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["id"], row["caption"]) == ("'=1+1", '\'@x, "y"\nz')
    assert row["terms"].split("; ")[0] == "cat"


def test_bad_pictures_are_records_and_the_rest_are_done(tmp_path):
    (tmp_path / "a.jpg").write_bytes(CAT.read_bytes()[:3000])
    (tmp_path / "b.jpg").touch()
    shutil.copy(COFFEE, tmp_path / os.fsdecode(b"caf\xe9.jpg"))
    result = run("tag", tmp_path)
    truncated, empty, good = records(result.stdout)
    assert result.returncode == 1
    assert "a.jpg: the picture is damaged or truncated" in truncated["error"]
    assert "b.jpg: the file is empty" in empty["error"]
    assert good["terms"][0]["term"] == "coffee"
    assert os.path.samefile(good["id"], tmp_path / os.fsdecode(b"caf\xe9.jpg"))  # noqa: PTH121


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.jpg"],
        ["--top", "0"],
        ["--min-score", "nan"],
        ["--format", "xml"],
        ["--vocabulary", "missing.txt"],
        ["--model", "missing"],
        ["in.csv", "-o", "./in.csv"],
        ["-o", "photo.jpg", "--format", "csv"],
        ["-o", "no/folder/out.csv"],
        ["-o", "out.xlsx"],
    ],
)
def test_a_wrong_call_exits_2_before_any_download(tmp_path, arguments):
    (tmp_path / "in.csv").write_text("image\n")
    home = tmp_path / "home"
    result = run("tag", CAT, *arguments, cwd=tmp_path, SIGHTWORD_HOME=home, HF_HUB_OFFLINE=1)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_offline_without_the_encoder_says_what_to_do(tmp_path):
    result = run("tag", CAT, SIGHTWORD_HOME=tmp_path, HF_HUB_OFFLINE=1)
    assert result.returncode == 2
    assert "372 MB" in result.stderr
    assert "sightword download" in result.stderr


def test_an_empty_folder_is_said_to_be_empty(tmp_path):
    result = run("tag", tmp_path)
    assert (result.returncode, result.stderr) == (0, "No pictures or figures were found.\n")


@pytest.mark.parametrize(
    ("stop", "status"),
    [(lambda p: p.stdout.close(), 141), (lambda p: p.send_signal(signal.SIGINT), 130)],
)
def test_a_closed_pipe_and_ctrl_c_end_quietly(tagger, long_table, stop, status):
    tagger.tag(CAT)  # so that nothing is said about a download
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*COMMAND, "tag", long_table],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        assert json.loads(process.stdout.readline())["terms"]
        stop(process)
        assert (process.wait(60), process.stderr.read()) == (status, b"")


def test_a_failed_run_leaves_the_old_output(tmp_path):
    output = tmp_path / "out" / "tags.csv"
    output.parent.mkdir()
    output.write_text("old")
    assert run("tag", CAT, "-o", output, SIGHTWORD_HOME=tmp_path, HF_HUB_OFFLINE=1).returncode == 2
    assert [(path.name, path.read_text()) for path in output.parent.iterdir()] == [
        ("tags.csv", "old")
    ]


def test_help_imports_nothing_heavy():
    script = "import sys, sightword.cli; assert not {'numpy', 'PIL', 'openvino'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert "Example:" in run("tag", "--help").stdout
