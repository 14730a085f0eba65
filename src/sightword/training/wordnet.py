"""Reads WordNet 3.0 from its database files (wndb(5)), one part of speech at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sightword.errors import UsageError

DEBIAN_FOLDER = Path("/usr/share/wordnet")
# The last word of the files' names, and the numbers that sense keys have for it.
PARTS = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}


@dataclass(eq=False)
class Synset:
    offset: str
    lexfile: int
    lemmas: list[str]
    gloss: str
    is_instance: bool
    is_relational: bool  # an adjective that means "of ...", as "thermal" does
    id: str = ""
    parents: list["Synset"] = field(default_factory=list, repr=False)

    @cached_property
    def lineage(self) -> frozenset[str]:
        """The ids of this synset and of everything above it."""
        return frozenset({self.id}.union(*(parent.lineage for parent in self.parents)))


class WordNet:
    """Attributes:
    synsets: by id, such as "dog.n.01".
    senses: each lower-case word's synsets, the commonest first.
    counts: how often a word had each of its senses, by position, in WordNet's tagged texts.
    irregular: plural -> singular.
    """

    def __init__(self, folder: Path = DEBIAN_FOLDER, part: str = "noun") -> None:
        if not (folder / "data.noun").is_file():
            raise UsageError(f"no WordNet 3.0 in {folder}; on Debian, install wordnet-base")
        self.by_offset = _read_synsets(folder / f"data.{part}")
        self.senses: dict[str, list[Synset]] = {}
        for line in _lines(folder / f"index.{part}"):
            lemma, _, count, *rest = line.split()
            self.senses[_spaced(lemma)] = [self.by_offset[at] for at in rest[-int(count) :]]
        for synset in self.by_offset.values():
            first = synset.lemmas[0].lower()
            number = self.senses[first].index(synset) + 1
            synset.id = f"{first.replace(' ', '_')}.{part[0]}.{number:02}"
        self.synsets = {synset.id: synset for synset in self.by_offset.values()}
        pairs = (line.split() for line in _lines(folder / f"{part}.exc"))
        self.irregular = {plural: forms[0] for plural, *forms in pairs if "_" not in plural}
        self.counts: Counter[tuple[str, int]] = Counter()
        for key, sense, count in map(str.split, _lines(folder / "cntlist.rev")):
            lemma, _, rest_of_key = key.partition("%")
            if rest_of_key[0] in PARTS[part]:
                self.counts[_spaced(lemma), int(sense) - 1] += int(count)


def _read_synsets(path: Path) -> dict[str, Synset]:
    synsets, above = {}, {}
    for line in _lines(path):
        entry, _, gloss = line.partition(" | ")
        offset, lexfile, _, count, *rest = entry.split()
        end = 2 * int(count, 16)
        links = rest[end + 1 :][: 4 * int(rest[end])]
        pointers = list(zip(links[::4], links[1::4], strict=True))
        synsets[offset] = Synset(
            offset,
            int(lexfile),
            lemmas=[_spaced(lemma).partition("(")[0] for lemma in rest[:end:2]],
            gloss=gloss.partition(";")[0].strip(),
            is_instance=any(symbol == "@i" for symbol, _ in pointers),
            is_relational=any(symbol == "\\" for symbol, _ in pointers),
        )
        above[offset] = [target for symbol, target in pointers if symbol in ("@", "@i")]
    for offset, synset in synsets.items():
        synset.parents = [synsets[parent] for parent in above[offset]]
    return synsets


def _lines(path: Path) -> Iterator[str]:
    # The licence at the top of each file is indented.
    return (line for line in path.read_text("utf-8").splitlines() if not line.startswith(" "))


def _spaced(lemma: str) -> str:
    return lemma.replace("_", " ")
