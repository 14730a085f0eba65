"""Loads and saves a model folder: JSON and safetensors files, never a pickle.

Each part of a model is a tree of dataclasses. Its arrays go to safetensors and all else to JSON,
under dotted field names. So renaming a field changes the format.
"""

import dataclasses
import json
import os
import types
import typing
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sightword.arrays import Floats, quantise
from sightword.errors import ModelError
from sightword.files import means_default, replacing
from sightword.naming.namer import NamingModel
from sightword.visibility.scoring import VisibilityModel
from sightword.vision import recipe
from sightword.words.concreteness import Concreteness
from sightword.words.glossary import Glossary, Words
from sightword.words.lexicon import Lexicon
from sightword.words.phrases import English
from sightword.words.wikidata import Wikidata

FORMAT = 1
DEFAULT = Path(__file__).with_name("models") / "default"

# The large files that training seldom changes are kept apart from the small ones that it does.
_LEXICON = "naming.method.knowledge.lexicon."
_CONCEPT_VECTORS = "naming.method.knowledge.detectors.by_text.vectors"
_NAME_VECTORS = "naming.method.knowledge.likeness.vectors"
_FILES = {
    "words.table.": "words",
    "words.dictionary.": "dictionary",
    "concreteness.": "concreteness",
    "visibility.": "visibility",
    "wikidata.": "wikidata",
    "english.": "english",
    _LEXICON: "lexicon",
    _CONCEPT_VECTORS: "vectors",
    _NAME_VECTORS: "vectors",
    "naming.method.knowledge.pictures.": "pictures",
    "naming.": "naming",
}
PARTS = ("english", "naming", "words", "concreteness", "visibility", "wikidata")
_SUFFIXES = (".json", ".safetensors")
CARD = "README.md"
FILE_NAMES = {"model.json", CARD, *(stem + end for stem in _FILES.values() for end in _SUFFIXES)}


class Model:
    """A model folder. Each part is read when it is first used."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = DEFAULT if means_default(folder) else Path(folder or "")
        if not (self.folder / "model.json").is_file():
            raise ModelError(f"{self.folder} is not a model folder: it has no model.json")
        with self._reading("model.json"):
            about = json.loads((self.folder / "model.json").read_bytes())
            if about["format"] > FORMAT:
                raise ModelError(
                    f"{self.folder} is a model of format {about['format']}, and this version of "
                    f"sightword reads up to {FORMAT}. Please upgrade sightword."
                )
            if about["encoder"] != recipe.PICTURES:
                raise ModelError(
                    f"{self.folder} was trained for another encoder: {about['encoder']}"
                )
            self._checksums = dict(about["checksums"])
        # Parts are read late, but a user's damaged folder must be refused before work begins.
        for name in FILE_NAMES & self._checksums.keys() if self.folder != DEFAULT else ():
            with self._reading(name):
                self._checked(name)

    @property
    def version(self) -> int:
        """The same for two folders with the same content."""
        return zlib.crc32(repr(sorted(self._checksums.items())).encode())

    @cached_property
    def naming(self) -> NamingModel:
        return typing.cast(NamingModel, self._load(NamingModel, "naming"))

    @cached_property
    def english(self) -> English:
        return typing.cast(English, self._load(English, "english"))

    @cached_property
    def lexicon(self) -> Lexicon:
        """That of `naming`, without the cost of loading the rest."""
        return typing.cast(Lexicon, self._load(Lexicon, _LEXICON.rstrip(".")))

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.english, self._load(Words, "words"))

    @cached_property
    def concreteness(self) -> Concreteness:
        return typing.cast(Concreteness, self._load(Concreteness, "concreteness"))

    @cached_property
    def visibility(self) -> VisibilityModel:
        return typing.cast(VisibilityModel, self._load(VisibilityModel, "visibility"))

    @cached_property
    def wikidata(self) -> Wikidata:
        return typing.cast(Wikidata, self._load(Wikidata, "wikidata"))

    def files(self, part: str) -> dict[str, bytes]:
        """The part's files as they are, by name."""
        with self._reading(part):
            names = (stem + suffix for stem in _stems(part) for suffix in _SUFFIXES)
            return {name: self._checked(name) for name in names}

    def values(self, stem: str) -> dict[str, Any]:
        """What one pair of files holds, by dotted field name."""
        with self._reading(stem):
            text, tensors = (self._checked(stem + suffix) for suffix in _SUFFIXES)
            return json.loads(text) | load(tensors)

    def _checked(self, name: str) -> bytes:
        # A folder that was fitted for naming alone may have no other part.
        if name not in self._checksums and self.folder != DEFAULT:
            return Model()._checked(name)
        content = (self.folder / name).read_bytes()
        if zlib.crc32(content) != self._checksums[name]:
            raise ValueError(f"{name} is not as it was written")
        return content

    def _load(self, kind: type, part: str) -> Any:
        values: dict[str, Any] = {}
        for stem in _stems(part):
            values |= self.values(stem)
        with self._reading(part):
            return _assemble(kind, part, values)

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, RecursionError, SafetensorError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ModelError(f"the model in {self.folder} is damaged ({part}): {cause}") from error


def _stems(part: str) -> list[str]:
    return sorted({stem for prefix, stem in _FILES.items() if prefix.startswith(part)})


def save_model(folder: Path, parts: Mapping[str, Any], others: Model) -> None:
    """Write `parts`, which are by the names in `PARTS`, and copy the rest from `others`."""
    contents: dict[str, bytes] = {}
    for part in PARTS:
        contents |= _as_files(part, parts[part]) if part in parts else others.files(part)
    checksums = {name: zlib.crc32(content) for name, content in contents.items()}
    about = {"format": FORMAT, "encoder": recipe.PICTURES, "checksums": checksums}
    contents["model.json"] = _as_json(about)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


def _as_files(part: str, tree: Any) -> dict[str, bytes]:
    plain: dict[str, dict[str, Any]] = {stem: {} for stem in _stems(part)}
    arrays: dict[str, dict[str, Any]] = {stem: {} for stem in _stems(part)}
    for key, value in _take_apart(tree, part):
        stem = next(stem for prefix, stem in _FILES.items() if key.startswith(prefix))
        if not isinstance(value, np.ndarray):
            plain[stem][key] = value
        elif key.endswith(".vectors"):
            arrays[stem][key], arrays[stem][key + ".scale"] = quantise(value)
        else:
            is_large = value.dtype.kind == "f" and value.size > 50_000
            arrays[stem][key] = np.ascontiguousarray(value, np.float16 if is_large else None)

    contents = {f"{stem}.safetensors": save(tensors) for stem, tensors in arrays.items()}
    return contents | {f"{stem}.json": _as_json(values) for stem, values in plain.items()}


def stored_vectors(folder: Path) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """A model's text vectors by concept and by name, whatever the form of its other parts."""
    model = Model(folder)
    values = model.values("lexicon") | model.values("vectors")
    of_concepts, of_names = (
        dict(zip(values[_LEXICON + keys], _assemble(None, vectors, values), strict=False))
        for keys, vectors in (("concepts", _CONCEPT_VECTORS), ("names", _NAME_VECTORS))
    )
    return of_concepts, of_names


def _as_json(values: dict[str, Any]) -> bytes:
    return json.dumps(values, separators=(",", ":")).encode()  # no line end for git to convert


def _take_apart(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _take_apart(getattr(value, field.name), f"{key}.{field.name}")
    elif isinstance(value, list) and value and isinstance(value[0], np.ndarray):
        yield f"{key}.count", len(value)
        yield from ((f"{key}.{number}", array) for number, array in enumerate(value))
    else:
        yield key, sorted(value) if isinstance(value, frozenset) else value


def _assemble(kind: Any, key: str, values: dict[str, Any]) -> Any:
    if isinstance(kind, types.UnionType):  # a part that may be None
        return None if key in values else _assemble(typing.get_args(kind)[0], key, values)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        return kind(**{f.name: _assemble(f.type, f"{key}.{f.name}", values) for f in fields})
    if f"{key}.count" in values:
        return [_assemble(None, f"{key}.{n}", values) for n in range(values[f"{key}.count"])]
    value = values[key]
    if f"{key}.scale" in values:
        return value * values[f"{key}.scale"]
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value.astype(np.float32, copy=False)
    return frozenset(value) if typing.get_origin(kind) is frozenset else value
