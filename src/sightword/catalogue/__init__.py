"""Which names each concept gets, and how far the picture says which (the paper's figures 3, 4)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats
from sightword.naming.sightings import Sightings
from sightword.words.lexicon import Lexicon

# The ways of choosing a name whose accuracy is measured.
MOST_FREQUENT, FROM_PICTURE, BY_SVM = "most_frequent", "from_picture", "one_vs_one_svm"
# Stricter than the paper's 0.95, at which every breed of dog is present in every picture of a dog.
SURELY_PRESENT = 0.998
# A concept is listed from so many photos, and counts in the gain from so many.
LEAST_LISTED, LEAST_COMPARED = 5, 20
LEAST_SHARE, EXAMPLES = 0.02, 4
# A concept has a choice of names when its second has this share of the uses.
SECOND_SHARE = 0.1


@dataclass(frozen=True)
class Name:
    """`examples` are the positions of the pictures that show best when the name is used."""

    word: str
    share: float
    examples: list[int]


@dataclass(frozen=True)
class Entry:
    """Attributes:
    concept: a synset id.
    photos: in how many it was seen and described.
    names: the most used first.
    accuracy: for each way of choosing, the share of uses that it gets right.
    """

    concept: str
    photos: int
    names: list[Name]
    accuracy: dict[str, float]

    @property
    def has_choice(self) -> bool:
        return len(self.names) > 1 and self.names[1].share >= SECOND_SHARE

    def gain(self, way: str = FROM_PICTURE) -> float:
        return self.accuracy[way] - self.accuracy[MOST_FREQUENT]


def catalogue(lexicon: Lexicon, seen: Sightings, scores: Mapping[str, Floats]) -> list[Entry]:
    """The concepts with most photos first. `seen` holds described concepts, and `scores`, shaped
    like its `uses`, says how each way of choosing ranks their names."""
    entries, all_shares = [], seen.shares
    for concept, rows in seen.by_concept().items():
        photos = len(set(seen.photos[rows].tolist()))
        if photos < LEAST_LISTED:
            continue
        shares = all_shares[rows]
        means, clearness = shares.mean(axis=0), shares * (0.1 + scores[FROM_PICTURE][rows])
        names = [
            Name(
                lexicon.names[lexicon.traces[concept, slot]],
                float(means[slot]),
                [
                    int(seen.examples[rows[at]])
                    for at in np.argsort(-clearness[:, slot])[:EXAMPLES]
                    if shares[at, slot]
                ],
            )
            for slot in np.argsort(-means, kind="stable")
            if means[slot] >= LEAST_SHARE
        ]
        accuracy = {
            way: float(np.take_along_axis(shares, ranks[rows].argmax(axis=1)[:, None], 1).mean())
            for way, ranks in scores.items()
        }
        entries.append(Entry(lexicon.concepts[concept], photos, names, accuracy))
    return sorted(entries, key=lambda entry: (-entry.photos, entry.concept))


def compared(entries: Sequence[Entry]) -> list[Entry]:
    """Those with a choice of names, and photos enough to measure it."""
    return [entry for entry in entries if entry.has_choice and entry.photos >= LEAST_COMPARED]


def gain_summary(entries: Sequence[Entry], way: str) -> dict[str, float]:
    """Means over the concepts, and the counts of the paper's section 5.1."""
    gains = np.round([entry.gain(way) for entry in entries], 6)
    return {
        "concepts": len(entries),
        "accuracy": float(np.mean([entry.accuracy[way] for entry in entries])),
        "most_frequent": float(np.mean([entry.accuracy[MOST_FREQUENT] for entry in entries])),
        "gain": float(gains.mean()),
        "improved": int((gains > 0).sum()),
        "by_over_a_point": int((gains > 0.01).sum()),
        "unchanged": int((gains == 0).sum()),
        "worse": int((gains < 0).sum()),
    }
