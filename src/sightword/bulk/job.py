"""What one run of `tag` is asked for, in a form that can be sent to other processes."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from sightword.model import Model
from sightword.options import ERRORS_SHOWN, Format, People, Use
from sightword.readers.columns import Columns, folded
from sightword.readers.parquet import column_types
from sightword.readers.reading import Reading
from sightword.records import Tags
from sightword.tagger import Tagger
from sightword.words.titles import stored_titles
from sightword.words.wordlist import keyword_paths
from sightword.writers.layout import Layout


@dataclass(frozen=True)
class Job:
    model: Path | None
    top: int
    min_score: float
    use: Use
    people: People
    vocabulary: Path | None
    explain: bool
    device: str
    columns: Columns
    format: Format

    @lru_cache(1)  # noqa: B019 (on purpose: one for each process, however many tasks it gets)
    def tagger(self) -> Tagger:
        return Tagger(
            self.model,
            top=self.top,
            min_score=self.min_score,
            use=self.use,
            people=self.people,
            vocabulary=self.vocabulary,
            explain=self.explain,
            device=self.device,
        )

    def check(self, has_device: bool) -> None:
        """Raises if the model, the vocabulary or the device cannot be used."""
        (self if has_device else replace(self, device="cpu")).tagger()

    def reading(self, skipped: Counter[str] | None = None) -> Reading:
        skipped = Counter() if skipped is None else skipped
        return Reading(skipped, images=self.use != "text", columns=self.columns)

    def layout(self, inputs: Iterable[str], categorised: bool = False) -> Layout:
        keep = self.columns.keep
        types = column_types(inputs) if keep and self.format == "parquet" else {}
        kept = {name: types.get(folded(name)) for name in keep}
        return Layout(self.explain, categorised, kept)

    def settings(self) -> dict[str, Any]:
        """All that decides the results, by the option's name. Files go by their content."""
        words = self.vocabulary and repr(keyword_paths(self.vocabulary)).encode()
        return {
            "--model": f"{Model(self.model).version:08x}",
            "--top": self.top,
            "--min-score": self.min_score,
            "--use": self.use,
            "--people": self.people,
            "--vocabulary": words and hashlib.sha256(words).hexdigest()[:12],
            "--explain": self.explain,
            "--format": self.format,
            "--keep": sorted(self.columns.keep),
            "--device": self.device.partition(":")[0],
            **{f"--{name}-column": column for name, column in self.columns.renamed.items()},
            "Wikipedia titles": len(stored_titles() or ()),
        }


def differences(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    """Between two jobs' settings."""
    return "; ".join(
        f"{name} was {theirs.get(name)} and is now {ours.get(name)}"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    )


@dataclass
class Tally:
    """Attributes:
    messages: the first few errors.
    kept: the columns of `--keep` that some record had.
    """

    records: int = 0
    errors: int = 0
    without_text: int = 0
    terms: int = 0
    messages: list[str] = field(default_factory=list)
    kept: set[str] = field(default_factory=set)

    def counting(self, results: Iterable[Tags]) -> Iterator[Tags]:
        for tags in results:
            self.records += 1
            self.without_text += not (tags.error or tags.caption or tags.context or tags.terms)
            self.terms += len(tags.terms)
            self.kept.update(tags.kept)
            if tags.error:
                self.errors += 1
                self.messages += [tags.error] * (self.errors <= ERRORS_SHOWN)
            yield tags

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.errors += other.errors
        self.without_text += other.without_text
        self.terms += other.terms
        self.messages += other.messages[: ERRORS_SHOWN - len(self.messages)]
        self.kept |= other.kept
