"""What a record's `visible`, `keywords` and `alt` say of each of its terms."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats
from sightword.errors import InputError
from sightword.labels import listed
from sightword.records import Picture
from sightword.visibility.proposals import Proposals
from sightword.words import speech
from sightword.words.candidates import Extractor

TASKS = ("visible", "keywords")
USABLE = "English text that holds one of their visible, keywords or alt"
# Before a task's name, the label of the terms that were refused. All others are then unknown.
REFUSED = "not "
# What a label means for a term that the labeller was not shown: for a longer phrase that ends in
# it, and for its own head. A "tiger shark" makes "shark" visible, but hardly a keyword.
_LONGER, _HEAD = {"visible": 1.0, "keywords": 0.8}, {"visible": 1.0, "keywords": 0.3}


@dataclass(frozen=True)
class Marks:
    """Attributes:
    lists: for each of `TASKS` that the record has, each person's terms, as keys.
    alt: the words of its alt text, in the singular.
    refused: for the tasks of a record that was only partly reviewed.
    """

    lists: dict[str, list[set[str]]]
    alt: set[str] | None
    refused: dict[str, set[str]]

    def __bool__(self) -> bool:
        return bool(self.lists) or self.alt is not None

    def union(self, task: str) -> set[str]:
        return set().union(*self.lists[task])


def read_marks(record: Picture, extractor: Extractor) -> Marks:
    lists = {
        task: [{extractor.key(term) for term in own} for own in _people(record.labels, task)]
        for task in TASKS
        if task in record.labels
    }
    alt = record.labels.get("alt")
    if alt is not None and not isinstance(alt, str):
        raise InputError("alt must be a text")
    entries = map(extractor.glossary.entry, speech.tokenise(alt or ""))
    refused = {
        t: set(map(extractor.key, record.labels[REFUSED + t]))
        for t in TASKS
        if REFUSED + t in record.labels
    }
    return Marks(lists, {entry.lemma for entry in entries} or None, refused)


def _people(labels: Mapping[str, object], task: str) -> list[list[str]]:
    """One list of terms, or one for each of several people."""
    value = labels[task]
    is_nested = isinstance(value, list) and value and all(isinstance(v, list) for v in value)
    return [listed({task: own}, task) for own in (value if is_nested else [value])]  # type: ignore[attr-defined]


def targets(proposals: Proposals, marks: Sequence[Marks]) -> dict[str, Floats]:
    """For each task and for "alt", a value from 0 to 1 for each term; NaN without that label."""
    found = {name: np.full(len(proposals), np.nan, np.float32) for name in (*TASKS, "alt")}
    for record, own in enumerate(marks):
        terms = proposals.of_record(record)
        keys = [proposals.keys[term] for term in terms]
        shown = {proposals.keys[term] for term in proposals.given.get(record, ())}
        for task in own.lists:
            chosen = own.union(task)
            values = [_target(key, chosen, shown, task) for key in keys]
            if task in own.refused:
                marked = dict.fromkeys(own.refused[task], 0.0) | dict.fromkeys(chosen, 1.0)
                found[task][terms.start : terms.stop] = [marked.get(key, np.nan) for key in keys]
            # Labels that are all from outside the text, as subject headings, say nothing of it.
            elif any(values) or not chosen:
                found[task][terms.start : terms.stop] = values
        if own.alt is not None:
            found["alt"][terms.start : terms.stop] = [k.rpartition(" ")[2] in own.alt for k in keys]
    return found


def _target(key: str, chosen: Collection[str], shown: Collection[str], task: str) -> float:
    if key in chosen or key in shown:
        return key in chosen
    words = key.split()
    for ending in (" ".join(words[at:]) for at in range(1, len(words))):
        if ending in chosen or (ending in shown and " " in ending):
            return _LONGER[task] * (ending in chosen)
    return _HEAD[task] * any(term.endswith(f" {key}") for term in chosen)
