"""A table of words with ratings of their concreteness."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sightword.errors import InputError, UsageError
from sightword.readers.delimited import read_rows
from sightword.readers.reading import failure
from sightword.words.concreteness import HIGHEST, LOWEST, normalised

_WORD = re.compile(r"(word|expression|phrase|term|item|lemma)s?").fullmatch
# In order of preference. Norms have many columns, such as "Conc.SD" and "Valence.M".
_RATING = (
    re.compile(
        r"(mean\W?)?(conc(reteness)?|cnc)(\W?(m|mean|rating))?|mean_(c|conc\w*)|conc\w*_m(ean)?"
    ),
    re.compile(r"rating|mean|score|value"),
)
# The scales in use. Ratings are taken to be on the first that holds them all.
_SCALES = ((1, 5), (1, 7), (1, 9), (0, 1), (0, 5), (0, 10), (0, 100), (100, 700))
_UNRATED = {"", "na", "n/a", "#n/a", "nan"}


@dataclass(frozen=True)
class Norms:
    """Attributes:
    ratings: from 1 to 5, by lower-case word or phrase.
    scale: the lowest and highest rating that the file's scale is taken to have.
    """

    ratings: dict[str, float]
    scale: tuple[float, float]
    unrated: int
    errors: list[str]


def read_norms(path: str) -> Norms:
    """A word that is rated more than once, as "bank (river)" and "bank (money)", gets the mean."""
    given: dict[str, list[float]] = defaultdict(list)
    errors, unrated, columns = [], 0, None
    try:
        for number, row in read_rows(
            path, lambda c: bool(_columns(c)), "'word' and 'concreteness'"
        ):
            try:
                if isinstance(row, InputError):
                    raise row
                columns = columns or _columns(list(row))
                word, cell = (str(row.get(column, "")) for column in columns or ("", ""))
                if cell.lower() in _UNRATED:
                    unrated += 1
                else:
                    given[_key(word)].append(_rating(word, cell))
            except InputError as error:
                errors.append(f"{path}, line {number}: {error}")
    except (InputError, OSError, EOFError) as error:
        raise UsageError(failure(path, error).error) from error
    means = {word: math.fsum(own) / len(own) for word, own in given.items() if own}
    if not means:
        raise UsageError(errors[0] if errors else f"{path}: the table has no ratings")
    for word in _slips(means):
        errors.append(f"{path}: the rating of {word!r}, {means.pop(word):g}, is far off the scale")
    low, high = _scale(list(means.values()))
    step = (HIGHEST - LOWEST) / (high - low or 1)
    return Norms(
        {w: LOWEST + step * (mean - low) for w, mean in means.items()}, (low, high), unrated, errors
    )


def _scale(ratings: Sequence[float]) -> tuple[float, float]:
    least, most = min(ratings), max(ratings)
    return next((s for s in _SCALES if s[0] <= least and most <= s[1]), (least, most))


def _slips(ratings: dict[str, float]) -> list[str]:
    """One "49" for "4.9" must not set the scale of all the others."""
    if len(ratings) < 10:
        return []
    ends = 1 + len(ratings) // 50
    low, high = _scale(sorted(ratings.values())[ends:-ends])
    return [w for w, value in ratings.items() if not 2 * low - high <= value <= 2 * high - low]


def _columns(header: Sequence[str]) -> tuple[str, str] | None:
    word = next(filter(_WORD, header), None)
    rating = next((name for pattern in _RATING for name in header if pattern.fullmatch(name)), None)
    return (word, rating) if word and rating else None


def _rating(word: str, cell: str) -> float:
    try:
        rating = float(cell.replace(",", "."))
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise InputError(f"the rating of {word[:40]!r} is no number: {cell[:20]!r}")
    return rating


def _key(word: str) -> str:
    if not (key := normalised(word.partition(" (")[0])):
        raise InputError("the row has no word")
    return key
