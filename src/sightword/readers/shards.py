"""WebDataset shards: tar files in which neighbours with one name make up a sample."""

import io
import lzma
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import groupby, islice
from typing import IO, Any, NamedTuple, Self

from sightword import storage
from sightword.errors import InputError
from sightword.readers.articles import files
from sightword.readers.columns import USUAL_CAPTIONS, USUAL_IMAGES, Columns, first_of, folded
from sightword.readers.rows import NOT_UTF8, bad_row, parse_json, to_picture
from sightword.records import Packed, Picture
from sightword.vision.formats import PICTURE_SUFFIXES

SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
MAX_SAMPLE_BYTES = 500_000_000
# An article's package has its XML among so many files. So many captioned pictures make a shard.
LOOKED_AT, CONVINCING = 2000, 8
_TEXTS = ("txt", "text", "caption", "cls")
_DAMAGE = (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError)


class _Member(NamedTuple):
    """The file "a/01.left.jpg" has the key "a/01", the part "left.jpg" and the suffix "jpg"."""

    key: str
    part: str
    suffix: str
    size: int
    file: IO[bytes]

    @property
    def is_picture(self) -> bool:
        return f".{self.suffix}" in PICTURE_SUFFIXES

    @property
    def is_text(self) -> bool:
        return self.suffix in (*_TEXTS, "json")


def is_shard(path: str) -> bool:
    """And not a package of articles, or a tar file of something else."""
    if not storage.public(path).lower().endswith(SUFFIXES):
        return False
    if storage.is_url(path):
        return True
    pictures, texts, keys = set(), set(), set()
    try:
        with closing(_members(path)) as members:  # type: ignore[type-var]
            for member in islice(members, LOOKED_AT):
                name = f"{member.key}.{member.part}"
                is_xml = name.lower().endswith(files.SUFFIXES)
                if is_xml and files.claims_to_be_article(name, member.file.read(files.START)):
                    return False
                keys.add(member.key)
                pictures.update([member.key] * member.is_picture)
                texts.update([member.key] * member.is_text)
                if member.key in pictures and len(pictures & texts) >= CONVINCING:
                    return True
    except (*_DAMAGE, OSError):
        return path.lower().endswith(".tar") or bool(pictures & texts)
    return 2 * len(pictures | texts) > len(keys) or (not keys and path.lower().endswith(".tar"))


def read_shard(path: str, columns: Columns) -> Iterator[Picture]:
    """Raises `InputError` after the last whole sample of a damaged shard."""
    name, count = storage.public(path), 0
    try:
        for key, members in groupby(_members(path), key=lambda member: member.key):
            yield _sample(name, key, members, columns)
            count += 1
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"the shard is truncated or damaged after {count:,} samples ({cause})"
        ) from error


def _sample(shard: str, key: str, members: Iterator[_Member], columns: Columns) -> Picture:
    sample_id, place = f"{shard}#{key}", f"sample {key}"
    parts: dict[str, Any] = {}
    size, fault = 0, None
    for member in members:
        part = folded(member.part)
        if not (member.is_picture or member.is_text or part in map(folded, columns.keep)):
            continue
        try:
            if (size := size + member.size) > MAX_SAMPLE_BYTES:
                raise InputError(f"it is over the limit of {MAX_SAMPLE_BYTES // 10**6} MB")
            if part in parts:
                raise InputError(f"it has two files named {key}.{member.part}")
            parts[part] = _content(member, shard)
        except InputError as error:
            fault = error
    about = parts["json"] if isinstance(parts.get("json"), dict) else {}
    row = {"key": key, "__key__": key} | {folded(k): v for k, v in about.items()} | parts
    pictures = [part for part, content in parts.items() if isinstance(content, Packed)]
    image = columns.renamed.get("image") or first_of((*USUAL_IMAGES, *pictures), pictures)
    if image and image not in pictures:
        fault = fault or InputError(f"it has no picture {key}.{image}")
    if fault:
        return replace(bad_row(shard, place, fault, sample_id), kept=columns.kept(row))
    texts = [name for name, value in row.items() if value and isinstance(value, str | list)]
    caption = first_of(("txt", *USUAL_CAPTIONS), texts)
    usual = {"id": sample_id, "image": parts.get(image or ""), "caption": row.get(caption or "")}
    known = {field: value for field, value in usual.items() if field not in columns.renamed}
    return to_picture(row, shard, place, columns, known)


def _content(member: _Member, shard: str) -> Any:
    content = member.file.read()
    if member.is_picture:
        return Packed(content, f"{shard}/{member.key}.{member.part}")
    if not member.is_text:
        return content
    try:
        text = content.decode("utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise InputError(NOT_UTF8) from error
    if member.suffix == "cls":
        with suppress(ValueError):
            return int(text)
    return parse_json(text) if member.suffix == "json" and text else text


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """tarfile would pass over a bad header in silence, and lose the samples there."""
        try:
            return super().fromtarfile(archive)
        except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError) as error:  # type: ignore[attr-defined]
            raise tarfile.ReadError(str(error)) from error


def _members(path: str) -> Iterator[_Member]:
    with (
        io.BufferedReader(storage.open_binary(path), 1 << 22) as file,  # type: ignore[type-var]
        # Shards that were joined with cat have zeros between them.
        tarfile.open(None, "r|*", file, tarinfo=_Header, ignore_zeros=True) as archive,
    ):
        end = 0
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it would list them all
            end = archive.offset
            folder, name = posixpath.split(info.name.removeprefix("./"))
            stem, _, part = name.partition(".")
            if info.isreg() and stem and part and (content := archive.extractfile(info)):
                suffix = part.rpartition(".")[2].lower()
                yield _Member(posixpath.join(folder, stem), part, suffix, info.size, content)
        if archive.offset == end:
            raise tarfile.ReadError("it lacks the end of a tar file")
