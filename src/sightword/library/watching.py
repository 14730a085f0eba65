"""Keeps up with what the user does to their keywords: what they add, and what they remove."""

import os
from contextlib import suppress
from pathlib import Path

from sightword.errors import InputError
from sightword.keywords.additions import Additions
from sightword.keywords.fields import FIELDS, Keywords, words_of
from sightword.keywords.sidecars import is_sidecar, read_sidecar, seeded, sidecar_names
from sightword.keywords.xmp import Xmp
from sightword.library.decisions import rejection
from sightword.library.entries import Entries
from sightword.library.journal import Journal, state_of
from sightword.library.places import Place
from sightword.progress import say
from sightword.vision.metadata import all_embedded_in, embedded_in

# Of so many files a run says that keywords were removed.
TOLD = 5


def sidecars_state(picture: str) -> str:
    """Changes when a sidecar of the picture does."""
    # Asking whether one is there is quicker than being told by an error that it is not.
    return " ".join(state_of(name) for name in sidecar_names(picture) if os.access(name, os.F_OK))


class Watcher:
    def __init__(self, entries: Entries, journal: Journal) -> None:
        self._entries = entries
        self._journal = journal
        self._told = 0

    def refresh(self, number: int, picture: str) -> None:
        """Read the user's own keywords. A file that cannot be read is for `write` to report."""
        state, words, is_whole = sidecars_state(picture), [], True
        self._follow_renamed_sidecar(picture)
        for target in (picture, *sidecar_names(picture)):
            try:
                if (keywords := _keywords_in(target)) is not None:
                    additions = self._journal.additions(target) or Additions()
                    if is_sidecar(target) or (
                        additions.keywords and embedded_in(target).is_complete
                    ):
                        self.notice(target, additions, keywords)
                    words += words_of(additions.without_ours(keywords))
            except (InputError, OSError):
                is_whole = False
        (old_state,) = self._entries.database.connection.execute(
            "SELECT sidecars FROM pictures WHERE id = ?", (number,)
        ).fetchone()
        if old_state is not None:
            self._follow_own(number, words, is_whole and old_state.count(":") <= state.count(":"))
        self._entries.update(number, sidecars=state, keywords=list(dict.fromkeys(words)) or None)
        self._entries.file(number)

    def _follow_own(self, number: int, words: list[str], is_whole: bool) -> None:
        """A keyword that they took out themselves is rejected, and one that they put in is not."""
        entries, key = self._entries, self._entries.forms.key
        entry, decisions = entries.get(number), entries.decisions(number)
        old, new = set(map(key, entry.keywords)), set(map(key, words))
        for term in entry.tags.terms if is_whole else ():
            if key(term.term) in old - new:
                entries.decide(number, term.term, rejection(term.term))
        for own in (new - old) & decisions.keys():
            if decisions[own].is_rejected:
                entries.decide(number, decisions[own].term, None)

    def _follow_renamed_sidecar(self, picture: str) -> None:
        names = sidecar_names(picture)
        for gone in (n for n in names if self._journal.has(n) and not os.path.lexists(n)):
            with suppress(InputError, OSError):
                additions = self._journal.additions(gone)
                for name in names:
                    if additions and not self._journal.has(name) and holds(name, additions):
                        self._journal.keep(name, additions)
                        self._journal.keep(gone, None)

    def notice_beside(self, picture: str) -> None:
        """Only where the picture is gone: a sidecar beside another of its name is that one's."""
        for name in () if os.path.lexists(picture) else sidecar_names(picture):
            with suppress(InputError, OSError):
                additions = self._journal.additions(name)
                if additions and (keywords := _keywords_in(name)) is not None:
                    self.notice(name, additions, keywords)

    def notice(self, target: str, additions: Additions, present: Keywords) -> None:
        """A keyword of ours that is gone from `present` was rejected, for all of its owners."""
        fields = [ours.fields for ours in additions.keywords.values()]
        removed = additions.notice_removals(present)
        if fields == [ours.fields for ours in additions.keywords.values()]:
            return
        self._told += bool(removed)
        if removed and self._told <= TOLD:
            words = ", ".join(ours.path[-1] for ours in removed.values())
            say(f"Taken out of {target}, so now rejected: {words}. `write --restore` undoes that.")
        with self._entries.database.changing():
            for ours in removed.values():
                for owner in ours.owners:
                    if number := self._entries.number_at(Place(str(Path(target).with_name(owner)))):
                        self._entries.decide(number, ours.path[-1], rejection(ours.path[-1]))
            self._journal.keep(target, additions)


def holds(target: str, additions: Additions) -> bool:
    """Whether it is the file that we added to: it has most of those keywords, where we put them."""
    present = _keywords_in(target) or {}
    there = [
        FIELDS[name].item(ours.path) in present.get(name, ())
        for ours in additions.keywords.values()
        for name in ours.fields
    ]
    return sum(there) > len(there) / 2


def has_xmp(picture: str) -> bool:
    return bool(sidecars_state(picture) or embedded_in(picture).xmp)


def _keywords_in(path: str) -> Keywords | None:
    if not is_sidecar(path):
        embedded = all_embedded_in(path)
        return seeded(embedded).keywords if embedded.xmp or embedded.keywords else {}
    content = read_sidecar(path)
    return None if content is None else Xmp(content).keywords
