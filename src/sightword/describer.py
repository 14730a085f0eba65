"""From records and their embeddings to the lists that a user sees. Tagger's second stage."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sightword.arrays import Floats, Ints
from sightword.fusion.checking import confirmed_shares, revise
from sightword.fusion.joining import NAMED_KINDS, SURE, Joiner
from sightword.fusion.likeness import Likeness, Look, term_vectors
from sightword.fusion.neutral import without_gender
from sightword.model import Model
from sightword.naming.namer import Namer
from sightword.naming.vocabulary import Vocabulary
from sightword.progress import say
from sightword.records import Picture, Term, is_part
from sightword.visibility.findings import Findings
from sightword.visibility.selection import Found
from sightword.visibility.vocabulary import TextVocabulary
from sightword.words.candidates import Extractor
from sightword.words.lexicon import NONE
from sightword.words.titles import stored_titles

# Naming gives so many more than `top`, since some will be the text's terms over again.
SPARE = 10


@dataclass(frozen=True)
class Choices:
    """Tagger's options of the same names. `vocabulary` is a clean list."""

    top: int
    min_score: float
    neutral: bool
    vocabulary: Sequence[str] | None
    explain: bool
    cache: bool
    device: str


@dataclass
class Description:
    kind: str | None = None
    terms: list[Term] = field(default_factory=list)
    concreteness: float | None = None
    confirmed: float | None = None


class Describer:
    """Each side of the model is loaded when a record first needs it."""

    def __init__(self, model: Model, choices: Choices, first: "Describer | None" = None) -> None:
        self._first = first
        self._model = model
        self._choices = choices
        self._language_notice = threading.Lock()  # taken once, and never given back

    def with_limits(self, top: int, min_score: float) -> "Describer":
        return Describer(self._model, replace(self._choices, top=top, min_score=min_score), self)

    def load_naming(self) -> None:
        _ = self._model.naming.method.knowledge.memory, self._model.wikidata

    def __call__(
        self, records: Sequence[Picture], vectors: Sequence[Floats | None], blank: Sequence[bool]
    ) -> list[Description]:
        """All the text of `records` is used, and the picture of those that have a vector."""
        results = [Description() for _ in records]
        pictured = [at for at, vector in enumerate(vectors) if vector is not None]
        look = None
        if pictured:
            look, names = self._look(
                [records[at] for at in pictured], [vectors[at] for at in pictured]
            )
            for at, kind, terms in zip(pictured, look.kinds, names, strict=True):
                is_named = not blank[at] and (kind in NAMED_KINDS or not records[at].article)
                results[at] = Description(kind, terms if is_named else [])
        if read := [at for at, r in enumerate(records) if r.has_text or r.candidates]:
            rows = np.full(len(records), NONE)
            rows[pictured] = np.arange(len(pictured))
            self._add_text(
                [records[at] for at in read], [results[at] for at in read], look, rows[read]
            )
        for record, result in zip(records, results, strict=True):
            if record.candidates is None:
                result.terms = self._kept(result.terms)
            elif not record.candidates:
                result.terms = []
            result.terms = sorted(map(self._linked, result.terms), key=lambda term: -term.visible)
        return results

    def _linked(self, term: Term) -> Term:
        item = self._model.wikidata.item(term.term, term.concept)
        return replace(term, wikidata=item) if item else term

    def _kept(self, terms: list[Term]) -> list[Term]:
        good = [term for term in terms if term.score >= self._choices.min_score]
        distinct: dict[str, Term] = {}
        for term in sorted(good, key=lambda term: -term.score):
            distinct.setdefault(term.term, term)
        return list(distinct.values())[: self._choices.top]

    def _look(
        self, records: Sequence[Picture], vectors: Sequence[Floats | None]
    ) -> tuple[Look, list[list[Term]]]:
        boxed = np.array([is_part(record.box) for record in records])
        features, visible = self._model.naming.method(np.array(vectors), boxed)
        kinds, names = zip(*self._namer.named(features, visible), strict=True)
        return Look(features, visible, list(kinds)), list(names)

    def _add_text(
        self,
        records: Sequence[Picture],
        results: Sequence[Description],
        look: Look | None,
        rows: Ints,
    ) -> None:
        model, choices = self._model, self._choices
        findings = Findings(records, self._extractor, model.visibility, model.concreteness)
        if any(findings.is_foreign) and self._language_notice.acquire(blocking=False):
            first = records[findings.is_foreign.index(True)].id
            where = f", first in {first}" if first else ""
            say(
                f"Text that is not in English is passed over{where}. "
                "Such a record has terms from its pixels, or none."
            )
        if look and len(findings.proposals):
            checked = self._likeness(findings, look, rows)
            revise(findings, checked, model.visibility.with_pixels)
            for result, share in zip(results, confirmed_shares(findings, checked), strict=True):
                result.confirmed = share
        lists = findings.found(choices.min_score, one_a_thing=choices.vocabulary is None)
        for at, (record, result, found) in enumerate(zip(records, results, lists, strict=True)):
            result.concreteness = findings.concreteness[at]
            if record.candidates is not None:
                given = zip(found, record.candidates, strict=True)
                result.terms = [
                    findings.term(f, spelling, choices.explain) for f, spelling in given
                ]
                if look and rows[at] != NONE:
                    self._score_unmentioned(result.terms, look, rows[at])
            elif choices.vocabulary:
                result.terms = self._listed(findings, found, result)
            else:
                result.terms = self._joined(findings, found, result)

    def _joined(self, findings: Findings, found: list[Found], result: Description) -> list[Term]:
        choices = self._choices
        added, specifics = (
            self._joiner(found, result.terms, result.kind) if result.kind else ([], {})
        )
        good = [term for term in found if term.score >= choices.min_score]
        if len(good) > choices.top + SPARE:
            good = sorted(good, key=lambda term: -term.score)[: choices.top + SPARE]
        terms = [findings.term(term, explained=choices.explain) for term in good]
        if specifics:
            terms = [
                replace(t, specific=specifics.get(f.index))
                for t, f in zip(terms, good, strict=True)
            ]
        if choices.neutral:
            terms = [without_gender(term, self._model.lexicon) for term in terms]
        return terms + added

    def _listed(self, findings: Findings, found: list[Found], result: Description) -> list[Term]:
        """With a vocabulary. Each of its terms gets the better of its two scores."""
        terms = {term.term: term for term in result.terms if result.kind in NAMED_KINDS}
        for listed, match in self._text_vocabulary(found).items():
            term = findings.term(match, listed, self._choices.explain)
            if (seen := terms.get(listed)) and seen.visible >= SURE:
                evidence = tuple(dict.fromkeys(seen.evidence + term.evidence))
                visible = max(seen.visible, term.visible)
                term = replace(seen, visible=visible, keyword=term.keyword, evidence=evidence)
            terms[listed] = term
        return list(terms.values())

    def _score_unmentioned(self, terms: list[Term], look: Look, row: int) -> None:
        """A candidate that the text does not have is for the pixels alone to judge."""
        places = [at for at, term in enumerate(terms) if set(term.evidence) <= {"pixels"}]
        if places:
            vocabulary = self._vocabulary([terms[at].term for at in places], self._likeness.vectors)
            scored = vocabulary.of_picture(look.features.proposals, look.visible, row)
            for at, visible, is_judged in zip(
                places, scored[0].tolist(), vocabulary.is_judged, strict=True
            ):
                if is_judged:
                    terms[at] = replace(
                        terms[at], visible=round(visible, 4), keyword=None, evidence=("pixels",)
                    )

    def _vocabulary(
        self, terms: Sequence[str], embed: Callable[[Sequence[str]], Floats]
    ) -> Vocabulary:
        naming = self._model.naming
        return Vocabulary(
            terms, naming.method.knowledge, naming.outsiders, self._model.english.singular, embed
        )

    @cached_property
    def _namer(self) -> Namer:
        choices = self._choices
        own = self._vocabulary(choices.vocabulary, term_vectors) if choices.vocabulary else None
        least = min(choices.min_score, SURE)
        return Namer(
            self._model.naming, choices.top + SPARE, least, choices.neutral, own, choices.explain
        )

    @cached_property
    def _likeness(self) -> Likeness:
        if self._first:  # it holds the text encoder
            return self._first._likeness
        return Likeness(
            self._model.naming.method.knowledge, self._choices.cache, self._choices.device
        )

    @cached_property
    def _joiner(self) -> Joiner:
        return Joiner(self._model.glossary.dictionary, self._model.lexicon)

    @cached_property
    def _text_vocabulary(self) -> TextVocabulary:
        return TextVocabulary(self._choices.vocabulary or (), Extractor(self._model.glossary))

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._model.glossary, self._text_vocabulary.keys, stored_titles())
