"""Which keywords each picture is to have, each as its path in a hierarchy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sightword.keywords.fields import Path
from sightword.library.entries import Entries, Entry
from sightword.library.indexing import described_again
from sightword.parallel import batched
from sightword.records import Term
from sightword.tagger import Tagger

Wanted = Iterator[tuple[Entry, list[Path]]]


@dataclass(frozen=True)
class Chooser:
    entries: Entries
    top: int
    min_score: float

    def as_indexed(self, stored: Iterable[Entry]) -> Wanted:
        for entry in stored:
            terms = self._best(entry, entry.tags.terms)[: self.top]
            yield entry, [self.entries.forms.path(term.term, term.concept) for term in terms]

    def from_list(
        self, stored: Iterable[Entry], listed: Mapping[str, Path], tagger: Tagger
    ) -> Wanted:
        """`tagger` has the list as its vocabulary."""
        key = self.entries.forms.key
        by_key = {key(term): path for term, path in listed.items()}
        for batch in batched(stored, 128):
            for entry, tags in zip(
                batch, described_again(self.entries, batch, tagger), strict=True
            ):
                found = (by_key.get(key(term.term)) for term in self._best(entry, tags.terms))
                paths = list(dict.fromkeys(filter(None, found)))
                # "Animals|Dog" says "Animals" already.
                above = {path[:length] for path in paths for length in range(len(path))}
                yield entry, [path for path in paths if path not in above][: self.top]

    def _best(self, entry: Entry, terms: Sequence[Term]) -> list[Term]:
        """Rejected ones keep their place here, so that no lesser term moves up."""
        key, decisions = self.entries.forms.key, self.entries.decisions(entry.number)
        rejected = [
            t for t in terms if key(t.term) in decisions and decisions[key(t.term)].is_rejected
        ]
        every = self.entries.decided(entry.number, terms) + rejected
        return sorted((t for t in every if t.score >= self.min_score), key=lambda term: -term.score)
