"""From ranked names to the list that a person would accept: one term for each thing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from sightword.arrays import Floats
from sightword.words.lexicon import NONE, Lexicon

# "Otter" is given rather than "animal", "monkey" rather than "mandrill", and "tennis ball" rather
# than "ball", even when it scores somewhat lower.
RELUCTANCE, PHRASE = 0.5, 1.6
# Under this score we are unsure of a name, and a rival with half its score makes us say neither.
SURE = 0.5
# A `specific` needs this share of its term's probability, and this much in all.
SPECIFIC_SHARE, SPECIFIC_MASS = 0.62, 0.1


@dataclass(frozen=True)
class Candidate:
    name: str
    concept: int
    visible: float


class Selector:
    """With `neutral`, no gendered word comes out."""

    def __init__(self, lexicon: Lexicon, neutral: bool = False) -> None:
        self._lexicon = lexicon
        self._instead = lexicon.neutral if neutral else {}
        self._hidden = [lexicon.sense(name) for name in self._instead if name in lexicon.name_index]
        general = {lexicon.sense(name): name for name in lexicon.general}
        self._general = dict(sorted(general.items(), key=lambda item: lexicon.kinds[item[0]]))

    def __call__(self, candidates: Iterable[Candidate], mass: Floats) -> list[Candidate]:
        """The candidates to give, best first. `mass` is this picture's, from its detections."""
        ranked = _best_first(map(self._without_gender, candidates))
        ranked = self._hedged(ranked, mass)
        kept = []
        names: set[str] = set()
        concepts: set[int] = set()
        broader: set[int] = set()
        for candidate in sorted(ranked, key=self._weight, reverse=True):
            lineage = self._lexicon.lineage(candidate.concept)
            if not (candidate.name in names or candidate.concept in broader or lineage & concepts):
                kept.append(candidate)
                names |= self._lexicon.synonyms.get(candidate.name, {candidate.name})
                concepts |= {candidate.concept} - {NONE}
                broader |= lineage
        # Whoever would list "ball" lists the thing that we preferred to call "tennis ball".
        by_name = {candidate.name: candidate for candidate in reversed(ranked)}
        for at, candidate in enumerate(kept):
            head = by_name.get(candidate.name.rpartition(" ")[2], candidate)
            is_its_head = head.concept in self._lexicon.lineage(candidate.concept)
            if is_its_head and candidate.visible < head.visible <= self._weight(candidate):
                kept[at] = replace(candidate, visible=head.visible)
        return _best_first(kept)

    def _weight(self, candidate: Candidate) -> float:
        """Among the names for one thing, the one with the most weight is given."""
        name, lexicon = candidate.name, self._lexicon
        if name in lexicon.vague or not lexicon.everyday[lexicon.name_index[name]]:
            return RELUCTANCE * candidate.visible
        return (PHRASE if " " in name else 1) * candidate.visible

    def specific(self, candidate: Candidate, mass: Floats) -> str | None:
        """The finest concept under the candidate's that we are sure of."""
        concept = candidate.concept
        if concept == NONE or candidate.name.lower() in self._lexicon.narrower:
            return None
        needed = max(SPECIFIC_SHARE * mass[concept], SPECIFIC_MASS)
        sure = np.flatnonzero(mass[: self._lexicon.detectable] >= needed).tolist()
        lineage = self._lexicon.lineage
        finer = [
            c for c in sure if c != concept and concept in lineage(c) and c not in self._hidden
        ]
        return self._lexicon.lemmas[max(finer, key=lambda c: len(lineage(c)))][0] if finer else None

    def _without_gender(self, candidate: Candidate) -> Candidate:
        name = self._instead.get(candidate.name)
        return Candidate(name, self._lexicon.sense(name), candidate.visible) if name else candidate

    def _hedged(self, ranked: list[Candidate], mass: Floats) -> list[Candidate]:
        """Say "animal" for what is surely an animal, but could be a cat or a dog."""
        lineage = self._lexicon.lineage
        for general, name in self._general.items():
            if mass[general] < 0.5:
                continue
            kinds = [c for c in ranked if general in lineage(c.concept) and c.concept != general]
            if not kinds or (best := kinds[0]).visible >= SURE:
                continue
            rivals = [
                c
                for c in kinds
                if c.visible >= best.visible / 2
                and c.concept not in lineage(best.concept)
                and best.concept not in lineage(c.concept)
                and c.name not in self._lexicon.synonyms.get(best.name, ())
            ]
            if rivals:
                either = Candidate(name, general, 1 - (1 - best.visible) * (1 - rivals[0].visible))
                ranked = _best_first([either, *(c for c in ranked if c not in kinds)])
        return ranked


def _best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.visible)
