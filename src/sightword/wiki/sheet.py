"""The rows of an upload sheet for Commons, and the files that they name."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from sightword.errors import InputError
from sightword.files import replacing
from sightword.licences import credit_in, own_notice
from sightword.model import Model
from sightword.records import ImageSource, Picture, Tags
from sightword.vision.decoding import header
from sightword.vision.formats import RAW_SUFFIXES
from sightword.wiki.rights import Rights, rights_of
from sightword.wiki.wikitext import Names, description_of, page_of
from sightword.words.passages import Passages

# "Depicts" is a claim, and Commons wants it made with care.
SURELY_VISIBLE = 0.7
_SUFFIXES = {
    "JPEG": ".jpg",
    "MPO": ".jpg",
    "PNG": ".png",
    "GIF": ".gif",
    "TIFF": ".tif",
    "WEBP": ".webp",
}


@dataclass(frozen=True)
class Row:
    """The fields are the sheet's columns."""

    path: str
    file_name: str
    wikitext: str
    depicts: str
    depicts_labels: str
    categories: str
    licence: str
    kind: str
    id: str
    check: str


@dataclass(frozen=True)
class LeftOut:
    id: str
    reason: str
    is_error: bool = False


class _Free(NamedTuple):
    file: Path
    suffix: str
    rights: Rights
    credit: str | None


@dataclass
class Sheet:
    """Attributes:
    folder: gets the figures' files.
    licence, author: for the figures that state none.
    """

    folder: Path
    model: Model
    leave_out: Callable[[LeftOut], None]
    kind: str | None = None
    licence: Rights | None = None
    author: str | None = None
    _names: Names = field(default_factory=Names)
    _waiting: deque["_Free"] = field(default_factory=deque)
    _seen: set[tuple[str | None, str | None]] = field(default_factory=set)
    _chosen: deque["_Free"] = field(default_factory=deque)

    def free(self, figures: Iterable[Picture], scratch: Path) -> Iterator[Picture]:
        """Those that Commons may have. No other is tagged, and nothing of it is sent anywhere.

        Each one's file waits in `scratch`, so that memory holds none.
        """
        for number, figure in enumerate(figures):
            try:
                if figure.error:
                    raise InputError(figure.error)
                rights = rights_of(figure, self.licence)
                if figure.image is None:
                    raise InputError("its image was not found")
                if figure.has_more_images:
                    raise InputError("it is several image files, each with only some panels")
                mark = (figure.doi, figure.label or str(figure.id).rpartition("#")[2])
                if figure.doi and mark in self._seen:
                    raise InputError("it is in the sheet already, from another file")
                if not (figure.authors or self.author):
                    raise InputError("its author is unknown; --author states one")
            except InputError as error:
                self.leave_out(LeftOut(str(figure.id), str(error), bool(figure.error)))
                continue
            self._seen.add(mark)
            credit = figure.credit or credit_in(" ".join(figure.captions))
            self._waiting.append(_Free(*_kept(figure.image, scratch / str(number)), rights, credit))
            yield figure

    def of_kind(self, results: Iterable[Tags]) -> Iterator[Tags]:
        """`results` are those of `free`, in order."""
        for tags in results:
            waiting = self._waiting.popleft()
            if tags.error:
                self.leave_out(LeftOut(str(tags.id), tags.error, is_error=True))
            elif not waiting.suffix:
                self.leave_out(LeftOut(str(tags.id), "Commons takes no file of its format"))
            elif self.kind and tags.kind != self.kind:
                self.leave_out(LeftOut(str(tags.id), f"it is a {tags.kind}, and no {self.kind}"))
            else:
                self._chosen.append(waiting)
                yield tags

    def rows(self, results: Iterable[Tags]) -> Iterator[Row]:
        """`results` are those of `of_kind`, in order."""
        return (self._row(tags, *self._chosen.popleft()) for tags in results)

    def _row(self, tags: Tags, file: Path, suffix: str, rights: Rights, credit: str | None) -> Row:
        source = Path(str(tags.id).partition("#")[0]).stem
        path = self.folder / self._names(tags, source, suffix)
        with replacing(path) as draft:
            shutil.copyfile(file, draft)
        depicted, author = self._depicted(tags), ", ".join(tags.authors or [self.author or ""])
        author += f". {credit}" if credit else ""
        is_english = bool(Passages([description_of(tags)], self.model.glossary).is_english[0])
        checks = {
            "The notice names no version of the licence.": not rights.licence.version
            and rights.licence.terms != "zero",
            "The source is unknown.": not (tags.doi or tags.title),
            "It credits another maker or source.": credit or own_notice(description_of(tags)),
            "Say why it is in the public domain.": rights.licence.terms == "mark",
        }
        return Row(
            str(path),
            path.name,
            page_of(tags, author, source, rights, is_english),
            "; ".join(filter(None, depicted.values())),
            "; ".join(depicted),
            "; ".join(tags.categories or ()),
            rights.template,
            tags.kind or "",
            str(tags.id),
            " ".join(check for check, is_due in checks.items() if is_due),
        )

    def _depicted(self, tags: Tags) -> dict[str, str | None]:
        """The finest word for each thing, with its item. A chart depicts no things."""
        found = {}
        for term in tags.terms if tags.kind != "chart" else ():
            if term.visible >= SURELY_VISIBLE and term.specific:
                concept = self.model.lexicon.finer(term.specific, term.concept)
                found[term.specific] = self.model.wikidata.item(term.specific, concept)
            elif term.visible >= SURELY_VISIBLE:
                found[term.term] = term.wikidata
        # Those with an item come first, so that the two columns run in step.
        return dict(sorted(found.items(), key=lambda pair: not pair[1]))


def _kept(image: ImageSource, scratch: Path) -> tuple[Path, str]:
    """Its file, and the extension that suits its content. None does if Commons would refuse it."""
    if isinstance(image, Image.Image):
        image.save(scratch, "PNG", compress_level=3)
        return scratch, ".png"
    if isinstance(image, bytes):
        scratch.write_bytes(image)
    file = scratch if isinstance(image, bytes) else Path(str(image))
    try:
        with header(file) as opened:
            is_raw = file.suffix.lower() in RAW_SUFFIXES  # many pass for a TIFF
            return file, "" if is_raw else _SUFFIXES.get(opened.format or "", "")
    except (InputError, OSError, ValueError, SyntaxError):  # tagging will say why
        return file, ""
