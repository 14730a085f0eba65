"""One term for each thing: of "xylem cell", "xylem" and "cell", two must stand back."""

from collections.abc import Sequence
from dataclasses import dataclass

from sightword.words import candidates
from sightword.words.lexicon import NONE

# Terms under this score take no part: they are no rivals, and already out of sight.
CONTENDING = 0.25
# Takes any score to under the default `min_score`.
STANDING_BACK = 0.49
# Among the terms for one thing, the one with the most weight is given: its score times these.
_BY_FORM = {
    candidates.NOUN: 1.0,
    candidates.SET_PHRASE: 1.6,
    candidates.CORE: 1.35,
    candidates.WHOLE: 0.8,
}
_LONG, _BROADER, _MODIFIER, _ASIDE = 0.85, 0.7, 0.75, 0.7


@dataclass(slots=True)
class Found:
    """A term of one record, on its way out.

    Attributes:
        index: in the proposals.
        sense: the synset of the term or else of its head.
        is_entry: the sense is that of the whole term.
        ancestors: of the sense.
        is_head: it ends a noun phrase somewhere, so it is a thing in its own right.
        glosses: the head of the term that it follows in brackets, as another name for it.
        is_confirmed: by the pixels.
    """

    index: int
    key: str
    form: int
    visible: float
    keyword: float
    sense: int
    is_entry: bool
    ancestors: Sequence[int]
    is_head: bool
    is_name: bool
    glosses: str | None
    is_confirmed: bool
    stands_back: bool = False

    @property
    def score(self) -> float:
        return max(self.visible, self.keyword)

    @property
    def head(self) -> str:
        return self.key.rpartition(" ")[2]


def choose(terms: Sequence[Found]) -> None:
    """Lower the scores of all but one term for each thing."""
    rivals = [term for term in terms if term.visible >= CONTENDING or term.keyword >= CONTENDING]
    if len(rivals) < 2:
        return
    broader = {above for term in rivals if term.is_head for above in term.ancestors} - {NONE}
    kept: list[Found] = []
    for term in sorted(rivals, key=lambda term: -_weight(term, broader)):
        for better in kept:
            if _is_same_thing(term, better):
                _stand_back(term, better)
                break
        else:
            kept.append(term)


def _weight(term: Found, broader: set[int]) -> float:
    is_full_name = term.is_name and " " in term.key
    weight = (term.visible + term.keyword) * _BY_FORM[
        candidates.SET_PHRASE if is_full_name else term.form
    ]
    if term.key.count(" ") > 1 and not is_full_name:
        weight *= _LONG ** (term.key.count(" ") - 1)
    if term.is_entry and term.sense in broader:
        weight *= _BROADER
    return weight * (1 if term.is_head else _MODIFIER) * (_ASIDE if term.glosses else 1)


def _is_same_thing(term: Found, better: Found) -> bool:
    short, long = (term, better) if len(term.key) < len(better.key) else (better, term)
    if short.key in long.key and f" {short.key} " in f" {long.key} ":
        # In "bat wings show how bats fly", bats are a thing beside their wings.
        return long.key.endswith(short.key) or not short.is_head
    if term.is_entry and (
        term.sense in better.ancestors or (better.is_entry and term.sense == better.sense)
    ):
        return True
    if term.glosses or better.glosses:
        return term.glosses == better.head or better.glosses == term.head
    # "E. coli", "Escherichia coli"
    return short.key[1:3] == ". " and short.key[0] == long.key[0] and short.head == long.head


def _stand_back(term: Found, better: Found) -> None:
    if term.head == better.head or term.glosses or better.glosses:
        # Whoever would list "cell" lists the thing that we prefer to call "xylem cell".
        better.visible = max(better.visible, term.visible)
        better.keyword = max(better.keyword, term.keyword)
        better.is_confirmed |= term.is_confirmed
    ceiling = better.score
    term.visible = STANDING_BACK * min(term.visible, ceiling)
    term.keyword = STANDING_BACK * min(term.keyword, ceiling)
    term.stands_back = True
