"""The options of tagging and their defaults. Light to import, for the command line's sake."""

import re
from numbers import Integral, Real
from typing import Literal, get_args

from sightword.errors import UsageError
from sightword.extras import require

TOP = 10
MIN_SCORE = 0.5
# So many errors are repeated on standard error.
ERRORS_SHOWN = 20
WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
COMMONS = "https://commons.wikimedia.org/w/api.php"

Use = Literal["auto", "pixels", "text"]
People = Literal["any", "neutral"]
Kind = Literal["photo", "drawing", "chart", "map", "micrograph", "scan", "screenshot"]
Program = Literal["lightroom", "darktable", "digikam", "immich"]
Task = Literal["naming", "visibility"]
Classifier = Literal["svm", "logistic"]
Training = Literal["adapt", "scratch", "paper"]
ReportFormat = Literal["table", "jsonl"]
Format = Literal["table", "jsonl", "csv", "parquet"]


def check_options(top: object, min_score: object, use: object, people: object) -> None:
    if not isinstance(top, Integral) or int(top) < 1:
        raise UsageError(f"top must be a whole number from 1, not {top!r}")
    if not isinstance(min_score, Real) or not 0 <= float(min_score) <= 1:
        raise UsageError(f"min-score must be from 0 to 1, not {min_score!r}")
    check_choice("use", use or "", Use)
    check_choice("people", people or "", People)


def check_device(device: object) -> None:
    if not isinstance(device, str) or not re.fullmatch(r"cpu|torch|cuda(:\d+)?", device):
        raise UsageError(f"device must be cpu, cuda, cuda:N or torch, not {device!r}")
    if device != "cpu":
        require("torch", f"the device {device}")


def check_choice(name: str, value: object, choices: object) -> None:
    """`choices` is a `Literal`. None passes, as no choice."""
    if value is not None and value not in get_args(choices):
        raise UsageError(f"{name} must be {' or '.join(get_args(choices))}, not {value!r}")
