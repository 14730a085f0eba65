"""What we added to one file's keywords: enough to add more, and to take exactly that out again."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sightword.keywords.fields import FIELDS, FLAT, TAGS_LIST, TREE, Keywords, Path, paths_of

# Makes "Dogs" and "dog" one keyword.
Key = Callable[[str], str]


@dataclass
class Added:
    """Attributes:
    fields: those that it was put in, and has not since been seen missing from.
    owners: the names of the pictures that it was added for. Several may share a sidecar.
    """

    path: list[str]
    fields: list[str]
    owners: list[str]


@dataclass
class Additions:
    """Attributes:
    keywords: by their key.
    made: the fields that we created, each with the user's keywords that we copied into it.
    seed: if we created the file, a digest of what we copied into it from the picture.
    written, original: a digest of the file as we left it, and its packed content before we first
        changed it. They are dropped once anyone else changes it.
    """

    keywords: dict[str, Added] = field(default_factory=dict)
    made: Keywords = field(default_factory=dict)
    seed: str | None = None
    written: str | None = None
    original: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """A copy. `asdict` is many times slower."""
        keywords = {
            key: {name: list(items) for name, items in vars(ours).items()}
            for key, ours in self.keywords.items()
        }
        made = {name: list(items) for name, items in self.made.items()}
        return vars(self) | {"keywords": keywords, "made": made}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Additions":
        keywords = {key: Added(**own) for key, own in values.pop("keywords").items()}
        return cls(keywords, **values)

    def add(
        self,
        present: Keywords,
        paths: Iterable[Path],
        owner: str,
        fields: Sequence[str],
        embedded: Keywords,
        key: Key,
    ) -> list[str]:
        """Put the keywords that it lacks into `present`, and return them.

        `fields` are created where missing. `embedded` are the keywords in the picture itself.
        """
        there = {key(path[-1]) for path in paths_of(present)} | set(map(key, present.get(FLAT, ())))
        theirs = paths_of(self.without_ours(present)) or paths_of(embedded)
        there |= {key(path[-1]) for path in theirs}
        new = []
        for path in paths:
            if ours := self.keywords.get(key(path[-1])):
                ours.owners = sorted({*ours.owners, owner})
            elif key(path[-1]) not in there:
                self._create(present, fields, theirs)
                for name, items in present.items():
                    items.append(FIELDS[name].item(path))
                self.keywords[key(path[-1])] = Added(list(path), list(present), [owner])
                new.append(path[-1])
        if any(FLAT in ours.fields for ours in self.keywords.values()):
            self._create(present, fields, theirs)
        return new

    def _create(self, present: Keywords, fields: Sequence[str], theirs: Sequence[Path]) -> None:
        """Programs read one field, so a new one that lacked a keyword would hide it."""
        for name in (name for name in fields if name not in present):
            self.made[name] = list(dict.fromkeys(map(FIELDS[name].item, theirs)))
            present[name] = list(self.made[name])
            for ours in self.keywords.values():
                if FLAT in ours.fields:
                    present[name].append(FIELDS[name].item(ours.path))
                    ours.fields.append(name)

    def remove(
        self, present: Keywords, owners: Collection[str] | None, keys: Collection[str] | None = None
    ) -> list[str]:
        """Take out of `present` what was added for `owners` alone, and return it.

        None stands for all owners, and for all keys.
        """
        removed = []
        for key, ours in list(self.keywords.items()):
            if keys is None or key in keys:
                ours.owners = [] if owners is None else [o for o in ours.owners if o not in owners]
                if not ours.owners:
                    removed += [ours.path[-1]] * _take_out(present, self.keywords.pop(key))
        if not self.keywords:
            # Once the user has put something of their own in a field, it needs our copies too.
            for name, copies in self.made.items():
                if set(present.get(name, ())) <= set(copies):
                    present.pop(name, None)
            self.made = {}
        return removed

    def notice_removals(self, present: Keywords) -> dict[str, Added]:
        """Those of our keywords that the user has just taken out. What is gone is ours no more."""
        removed = {}
        for key, ours in self.keywords.items():
            gone = [n for n in ours.fields if FIELDS[n].item(ours.path) not in present.get(n, ())]
            # A program that drops a field that it does not know has removed no keyword, and nor
            # has a user who moves one in their hierarchy.
            if any(
                (n == FLAT or n in present) and not _has_leaf(present, n, ours.path) for n in gone
            ):
                removed[key] = ours
            ours.fields = [name for name in ours.fields if name not in gone]
        return removed

    def without_ours(self, present: Keywords) -> Keywords:
        theirs = {name: list(items) for name, items in present.items()}
        for ours in self.keywords.values():
            _take_out(theirs, ours)
        return theirs


def _has_leaf(present: Keywords, name: str, path: Sequence[str]) -> bool:
    leaf = FIELDS[name].item(path[-1:]).casefold()
    return any(FIELDS[name].path(item)[-1].casefold() == leaf for item in present.get(name, ()))


def _take_out(present: Keywords, ours: Added) -> bool:
    """Whether any of it was there."""
    before = sum(map(len, present.values()))
    # digiKam and Immich copy a path from one tree to the other; it is still the one that we added.
    trees = (TREE, TAGS_LIST) if {TREE, TAGS_LIST} & set(ours.fields) else ()
    for name in trees:
        if (item := FIELDS[name].item(ours.path)) in present.get(name, ()):
            present[name].remove(item)
    is_adopted = any(_has_leaf(present, name, ours.path) for name in (TREE, TAGS_LIST))
    if FLAT in ours.fields and ours.path[-1] in present.get(FLAT, ()) and not is_adopted:
        present[FLAT].remove(ours.path[-1])
    return sum(map(len, present.values())) < before
