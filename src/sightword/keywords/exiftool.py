"""Reads and changes the keywords inside a picture, through one running ExifTool."""

import json
import os
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from typing import IO, cast

from sightword.errors import InputError, UsageError
from sightword.keywords.fields import FIELDS, Keywords

# What ExifTool names the copy that it makes while it writes.
SCRATCH_SUFFIX = "_exiftool_tmp"


class ExifTool:
    def __init__(self) -> None:
        if not (program := shutil.which("exiftool")):
            raise UsageError(
                "keywords inside pictures need the ExifTool program; on Debian, install "
                "libimage-exiftool-perl"
            )
        # It reads its arguments from a pipe, so none is ever seen by a shell.
        self._process = subprocess.Popen(
            [program, "-config", "", "-stay_open", "True", "-@", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def close(self) -> None:
        with suppress(OSError):
            self._process.communicate(b"-stay_open\nFalse\n")

    def keywords(self, path: str) -> Keywords:
        tags = [f"-{field.tag}" for field in FIELDS.values()]
        answer = self._run("-json", "-G1", "-q", "-q", "-Error", *tags, path)
        try:
            (found,) = json.loads(answer, parse_int=str, parse_float=str)
        except ValueError as error:
            raise InputError(f"ExifTool cannot read it: {_cause(answer)}") from error
        if cause := found.get("ExifTool:Error"):
            raise InputError(f"ExifTool cannot read it: {cause}")
        values = {name: found[field.tag] for name, field in FIELDS.items() if field.tag in found}
        return {
            name: [
                str(item) for item in (value if isinstance(value, list) else [value]) if item != ""
            ]
            for name, value in values.items()
        }

    def change(self, path: str, old: Keywords, new: Keywords) -> None:
        changes = []
        for name, field in FIELDS.items():
            before, after = Counter(old.get(name, ())), Counter(new.get(name, ()))
            # It removes every copy of an item, so one that the user has too is put back.
            gone = list(before - after)
            added = [*(after - before).elements(), *(item for item in gone if after[item])]
            changes += [f"-{field.tag}-={item}" for item in gone]
            changes += [f"-{field.tag}+={item}" for item in added]
        answer = self._run("-overwrite_original", *changes, path)
        if "1 image files updated" not in answer:
            raise InputError(f"ExifTool cannot write it: {_cause(answer)}")

    def _run(self, *arguments: str) -> str:
        given, answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        try:  # without a number, "-q" would silence the end of the answer
            given.write(
                b"".join(map(_line, ("-charset", "filename=utf8", *arguments, "-execute1")))
            )
            given.flush()
        except OSError as error:
            raise InputError("ExifTool has stopped") from error
        lines = []
        while not (line := answers.readline()).startswith(b"{ready1}") and line:
            lines.append(line)
        return b"".join(lines).decode(errors="replace")


def _line(argument: str) -> bytes:
    """A line break would start another argument, so it is written as in C."""
    raw = os.fsencode(argument)
    if b"\n" in raw or b"\r" in raw:
        raw = b"#[CSTR]" + raw.replace(b"\\", b"\\\\").replace(b"\n", b"\\n").replace(b"\r", b"\\r")
    return raw + b"\n"


def _cause(answer: str) -> str:
    lines = answer.strip().splitlines() or ["it gave no answer"]
    return next((line for line in lines if line.startswith("Error")), lines[0]).partition(" - ")[0]
