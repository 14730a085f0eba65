"""WebDataset shards: tar files in which neighbours with one name make up a sample."""

import bz2
import gzip
import io
import lzma
import posixpath
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from itertools import groupby, islice
from typing import IO, Any, NamedTuple, Self

from sightword import storage
from sightword.errors import InputError
from sightword.readers.articles import files, packages
from sightword.readers.columns import USUAL_CAPTIONS, USUAL_IMAGES, first_of, folded
from sightword.readers.reading import Reading
from sightword.readers.rows import NOT_UTF8, bad_row, parse_json, to_picture
from sightword.records import Packed, Picture
from sightword.vision.formats import PICTURE_SUFFIXES

SUFFIXES = packages.TARS
MAX_SAMPLE_BYTES = 500_000_000
# An article's package has its XML among so many files. So many captioned pictures make a shard.
LOOKED_AT, CONVINCING = 2000, 8
# A column that the user named must be in one of the first so many samples.
SAMPLES_CHECKED, KEYS_REMEMBERED = 1000, 20_000
FURTHER_PICTURE = "further picture of a sample; see --image-column"
# tarfile's own streams stop at the end of the first compressed block, and check no sum.
_UNPACKERS: dict[str, Any] = {"gz": gzip.open, "tgz": gzip.open, "xz": lzma.open, "bz2": bz2.open}
_TEXTS = ("txt", "text", "caption", "cls")
_DAMAGE = (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, gzip.BadGzipFile)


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


def is_shard(path: str, if_damaged: bool = False) -> bool:
    """And not a package of articles, or a tar file of something else."""
    if not storage.public(path).lower().endswith(SUFFIXES):
        return False
    if storage.is_url(path):
        return True
    pictures, texts, keys = set(), set(), set()
    is_plain = path.lower().endswith(".tar")  # as packages seldom are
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
        return is_plain or if_damaged or bool(pictures & texts)
    return 2 * len(pictures | texts) > len(keys) or (is_plain and bool(pictures or not keys))


def read_shard(path: str, reading: Reading) -> Iterator[Picture]:
    """Raises `InputError` after the last whole sample of a damaged shard."""
    samples, count = _Samples(storage.public(path), reading), 0
    try:
        for key, members in groupby(_members(path), key=lambda member: member.key):
            yield samples.read(key, members)
            if (count := count + 1) == SAMPLES_CHECKED:
                samples.check_names()
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"the shard is truncated or damaged after {count:,} samples ({cause})"
        ) from error
    if count:
        samples.check_names()


class _Samples:
    def __init__(self, shard: str, reading: Reading) -> None:
        self._shard, self._columns, self._skipped = shard, reading.columns, reading.skipped
        self._named = {*self._columns.renamed.values(), *map(folded, self._columns.keep)}
        self._unmet = set(self._columns.renamed.values())
        self._earlier: dict[str, str] = {}

    def check_names(self) -> None:
        if self._unmet:
            raise InputError(f"no sample has a part or a key named {min(self._unmet)!r}")

    def read(self, key: str, members: Iterator[_Member]) -> Picture:
        columns, sample_id, place = self._columns, f"{self._shard}#{key}", f"sample {key}"
        parts, fault = self._parts(key, members)
        about = parts["json"] if isinstance(parts.get("json"), dict) else {}
        row = {"key": key, "__key__": key} | {folded(k): v for k, v in about.items()} | parts
        self._unmet -= row.keys()
        pictures = [part for part, content in parts.items() if isinstance(content, Packed)]
        image = columns.renamed.get("image") or first_of((*USUAL_IMAGES, *pictures), pictures)
        if image and image not in pictures:
            fault = fault or f"it has no picture {key}.{image}"
        if fault:
            return replace(bad_row(self._shard, place, fault, sample_id), kept=columns.kept(row))
        if len(pictures) > 1 and not columns.image:
            self._skipped[FURTHER_PICTURE] += len(pictures) - 1
        texts = [name for name, value in row.items() if value and _is_text(value)]
        caption = row.get(first_of(("txt", *USUAL_CAPTIONS), texts) or "")
        usual = {"id": sample_id, "image": parts.get(image or ""), "caption": caption}
        known = {field: value for field, value in usual.items() if field not in columns.renamed}
        # The JSON was not written for us, so these would mean something else.
        known |= dict.fromkeys(("box", "candidates", *{"context"} - set(texts)))
        return to_picture(row, self._shard, place, columns, known)

    def _parts(self, key: str, members: Iterator[_Member]) -> tuple[dict[str, Any], str | None]:
        parts: dict[str, Any] = {}
        size, fault = 0, None
        for member in members:
            part = folded(member.part)
            if not (member.is_picture or member.is_text or part in self._named):
                continue
            try:
                if (size := size + member.size) > MAX_SAMPLE_BYTES:
                    raise InputError(f"it is over the limit of {MAX_SAMPLE_BYTES // 10**6} MB")
                if part in parts:
                    raise InputError(f"it has two files named {key}.{member.part}")
                parts[part] = _content(member, self._shard, part in self._columns.renamed.values())
            except InputError as error:
                fault = str(error)
        first = sys.intern(next(iter(parts), ""))
        if (met := self._earlier.setdefault(key, first)) and met not in parts:
            fault = "its files are not next to each other; make the shard with tar --sort=name"
        if len(self._earlier) > KEYS_REMEMBERED:
            self._earlier.clear()
        return parts, fault


def _is_text(value: object) -> bool:
    return all(isinstance(text, str) for text in (value if isinstance(value, list) else [value]))


def _content(member: _Member, shard: str, is_text: bool) -> Any:
    content = member.file.read()
    if member.is_picture:
        return Packed(content, f"{shard}/{member.key}.{member.part}")
    if not (member.is_text or is_text):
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
    unpacked = _UNPACKERS.get(storage.public(path).lower().rpartition(".")[2], nullcontext)
    with (
        io.BufferedReader(storage.open_binary(path), 1 << 22) as packed,  # type: ignore[type-var]
        unpacked(packed) as file,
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
