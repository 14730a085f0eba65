"""A JSON file: COCO captions, or a plain list of records."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sightword.errors import InputError
from sightword.readers.reading import Reading
from sightword.readers.rows import NOT_UTF8, check_utf8, open_text, parse_json, to_picture
from sightword.records import Picture

# It has to be read whole. COCO's largest file of captions has 92 MB.
MAX_CHARACTERS = 500_000_000


def read_json(path: str, reading: Reading) -> Iterator[Picture]:
    document = _document(path)
    if isinstance(document, dict) and isinstance(document.get("images"), list):
        rows = _coco_rows(document, Path(path))
    elif isinstance(document, list):
        rows = iter(document)
    else:
        raise InputError('expected COCO captions (with "images") or a list of records')
    for number, row in enumerate(rows, 1):
        yield to_picture(row, path, f"record {number}", reading.columns)


def _document(path: str) -> Any:
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"over the limit of {MAX_CHARACTERS // 10**6} MB for JSON; use JSON Lines")
    if "\0" in text[:4]:
        raise InputError(NOT_UTF8)
    check_utf8(text)
    try:
        return parse_json(text)
    except InputError as error:
        hint = ". If it has one record a line, name it .jsonl" if "Extra data" in str(error) else ""
        raise InputError(f"{error}{hint}") from error


def _coco_rows(document: dict[str, Any], path: Path) -> Iterator[Any]:
    captions = defaultdict(list)
    annotations = document.get("annotations")
    for annotation in annotations if isinstance(annotations, list) else ():
        if isinstance(annotation, dict) and annotation.get("caption") is not None:
            captions[str(annotation.get("image_id"))].append(annotation["caption"])
    folder = _picture_folder(path)
    for image in document["images"]:
        if isinstance(image, dict):
            name = image.get("file_name")
            if folder and isinstance(name, str) and (path.parent / folder / name).is_file():
                name = f"{folder}/{name}"
            caption = captions.get(str(image.get("id")))
            image = {"id": image.get("id"), "image": name, "caption": caption}
        yield image


def _picture_folder(path: Path) -> str | None:
    """As COCO unpacks, annotations/captions_val2017.json has its pictures in val2017/."""
    split = path.name.partition(".")[0].rpartition("_")[2]
    folders = (f"../{split}", f"../images/{split}", split, "images")
    return next((folder for folder in folders if (path.parent / folder).is_dir()), None)
