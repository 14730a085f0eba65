"""What the user has said of one term of one picture, and what that does to its terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sightword.records import Term

USER = ("user",)


@dataclass(frozen=True)
class Decision:
    """Attributes:
    visible, keyword: None leaves it to the model.
    replaces: the key of the term that this is a new name for.
    """

    term: str
    visible: bool | None = None
    keyword: bool | None = None
    replaces: str | None = None

    @property
    def is_accepted(self) -> bool:
        return bool(self.visible or self.keyword)

    @property
    def is_rejected(self) -> bool:
        return self.visible is False and self.keyword is False


def rejection(term: str) -> Decision:
    return Decision(term, False, False)


def applied(
    decisions: Mapping[str, Decision],
    terms: Sequence[Term],
    key: Callable[[str], str],
    new_term: Callable[[str, Term | None], Term],
) -> list[Term]:
    """`new_term` makes one that the model lacks, given any that it replaces."""
    by_key = {key(term.term): term for term in terms}
    rejected = {own for own, decision in decisions.items() if decision.is_rejected}
    decided = []
    for own, decision in decisions.items():
        if own not in rejected and (own in by_key or decision.is_accepted):
            term = by_key.get(own) or new_term(decision.term, by_key.get(decision.replaces or ""))
            if decision.visible is not None:
                term = replace(term, visible=float(decision.visible))
            if decision.keyword is not None:
                term = replace(term, keyword=float(decision.keyword))
            decided.append(replace(term, term=decision.term, evidence=term.evidence + USER))
    kept = decided + [term for own, term in by_key.items() if own not in decisions]
    return [replace(t, specific=None) if key(t.specific or "") in rejected else t for t in kept]
