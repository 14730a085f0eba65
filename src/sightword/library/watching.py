"""Keeps up with what the user does to their keywords: what they add, and what they remove."""

import os
from contextlib import suppress
from pathlib import Path

from sightword.errors import InputError
from sightword.keywords.additions import Additions
from sightword.keywords.fields import Keywords, words_of
from sightword.keywords.sidecars import read_sidecar, seeded, sidecar_names
from sightword.keywords.xmp import Xmp
from sightword.library.decisions import rejection
from sightword.library.entries import Entries
from sightword.library.journal import Journal, state_of
from sightword.library.places import Place
from sightword.vision.metadata import all_embedded_in


def sidecars_state(picture: str) -> str:
    """Changes when a sidecar of the picture does."""
    # Asking whether one is there is quicker than being told by an error that it is not.
    return " ".join(state_of(name) for name in sidecar_names(picture) if os.access(name, os.F_OK))


class Watcher:
    def __init__(self, entries: Entries, journal: Journal) -> None:
        self._entries = entries
        self._journal = journal

    def refresh(self, number: int, picture: str) -> None:
        """Read the user's own keywords. A file that cannot be read is for `write` to report."""
        state, words = sidecars_state(picture), []
        for target in (picture, *sidecar_names(picture)):
            with suppress(InputError, OSError):
                if (keywords := _keywords_in(target, target == picture)) is not None:
                    additions = self._journal.additions(target) or Additions()
                    if target != picture:  # inside a picture, ExifTool has the last word
                        self.notice(target, additions, keywords)
                    words += words_of(additions.without_ours(keywords))
        if decisions := self._entries.decisions(number):
            for word in set(words) - set(self._entries.get(number).keywords):
                if (old := decisions.get(self._entries.forms.key(word))) and old.is_rejected:
                    self._entries.decide(number, word, None)  # they have put it in themselves
        self._entries.update(number, sidecars=state, keywords=list(dict.fromkeys(words)) or None)
        self._entries.file(number)

    def notice(self, target: str, additions: Additions, present: Keywords) -> None:
        """A keyword of ours that is gone from `present` was rejected, for all of its owners."""
        fields = [ours.fields for ours in additions.keywords.values()]
        removed = additions.notice_removals(present)
        if fields == [ours.fields for ours in additions.keywords.values()]:
            return
        with self._entries.database.changing():
            for ours in removed.values():
                for owner in ours.owners:
                    if number := self._entries.number_at(Place(str(Path(target).with_name(owner)))):
                        self._entries.decide(number, ours.path[-1], rejection(ours.path[-1]))
            self._journal.keep(target, additions)


def _keywords_in(path: str, is_picture: bool) -> Keywords | None:
    if is_picture:
        embedded = all_embedded_in(path)
        return seeded(embedded).keywords if embedded.xmp or embedded.keywords else None
    content = read_sidecar(path)
    return None if content is None else Xmp(content).keywords
