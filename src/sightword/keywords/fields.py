"""The three fields that hold keywords, and what a picture's keywords are across them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

# The fields that a file has, each with its items. A field may be there, and empty.
Keywords = dict[str, list[str]]
Path = tuple[str, ...]


@dataclass(frozen=True)
class Field:
    """Attributes:
    container: the kind of RDF list that programs expect.
    separator: joins the steps of a path. A flat field has only each path's last step.
    tag: ExifTool's name for it.
    """

    prefix: str
    namespace: str
    name: str
    container: str
    separator: str | None
    tag: str

    def item(self, path: Sequence[str]) -> str:
        if self.separator is None:
            return path[-1]
        return self.separator.join(step.replace(self.separator, "-") for step in path)

    def path(self, item: str) -> Path:
        return (
            tuple(step.strip() for step in item.split(self.separator))
            if self.separator
            else (item,)
        )


FLAT, TREE, TAGS_LIST = "subject", "hierarchicalSubject", "TagsList"
FIELDS = {
    FLAT: Field("dc", "http://purl.org/dc/elements/1.1/", FLAT, "Bag", None, "XMP-dc:Subject"),
    TREE: Field(
        "lr", "http://ns.adobe.com/lightroom/1.0/", TREE, "Bag", "|", "XMP-lr:HierarchicalSubject"
    ),
    TAGS_LIST: Field(
        "digiKam", "http://www.digikam.org/ns/1.0/", TAGS_LIST, "Seq", "/", "XMP-digiKam:TagsList"
    ),
}
_BOOKKEEPING = "darktable"


def paths_of(keywords: Mapping[str, Iterable[str]]) -> list[Path]:
    """Each keyword once. A flat one counts only if no path has it as a step."""
    paths = [FIELDS[f].path(item) for f in (TREE, TAGS_LIST) for item in keywords.get(f, ())]
    steps = {step for path in paths for step in path}
    paths += [(item,) for item in keywords.get(FLAT, ()) if item not in steps]
    return list(dict.fromkeys(paths))


def words_of(keywords: Mapping[str, Iterable[str]]) -> list[str]:
    """Every step of every keyword, less the tags that darktable keeps for itself."""
    paths = (p for p in paths_of(keywords) if len(p) == 1 or p[0] != _BOOKKEEPING)
    return list(dict.fromkeys(step for path in paths for step in path if step))
