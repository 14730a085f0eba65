"""Writes shards with the webdataset package, laid out as img2dataset does."""

import io
from functools import cache

import webdataset
from conftest import CAT, COFFEE
from PIL import Image, ImageOps

CAPTIONS = {CAT: "A tabby cat with green eyes", COFFEE: "A cup of coffee on a saucer"}


@cache
def padded(photo, colour="white"):
    content = io.BytesIO()
    ImageOps.pad(Image.open(photo), (256, 256), color=colour).save(content, "JPEG", quality=95)
    return content.getvalue()


def samples(count, shard=0):
    for number in range(count):
        key, photo = f"{shard:05}{number:04}", (CAT, COFFEE)[number % 2]
        about = {"url": f"https://example.org/{key}", "key": key, "width": 256, "exif": None}
        yield {"__key__": key, "jpg": padded(photo), "txt": CAPTIONS[photo], "json": about}


def write_shard(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    with webdataset.TarWriter(str(path)) as writer:
        for sample in content:
            writer.write(sample)
    return path


def data_set(folder, shards=3, count=4):
    """The ids of its samples."""
    ids = []
    for number in range(shards):
        path = write_shard(folder / f"{number:05}.tar", samples(count, number))
        ids += [f"{path}#{sample['__key__']}" for sample in samples(count, number)]
    return ids


def outputs(folder):
    return {path.name: path.read_text() for path in sorted(folder.glob("*.jsonl"))}
