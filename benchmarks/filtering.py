"""Tells true captions from shuffled ones: python benchmarks/filtering.py DATA

Also measures what img2dataset's padding costs.
"""

import io
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

from sightword import Picture, Tagger, read
from sightword.vision.store import text_embeddings

SETS = {
    "COCO": "photos/coco-dev.jsonl",
    "Flickr8k": "photos/flickr8k-dev.jsonl",
    "Textbook photographs": "figures/textbooks-labelled.jsonl",
}
# Most of the photos are stored squashed to squares, and get a usual shape back.
SHAPES = [(500, 375), (500, 333), (375, 500), (500, 333)]


def shuffled(name, pictures):
    tagger, count = Tagger(), len(pictures)
    true = [Picture(p.image, caption=p.captions[0]) for p in pictures]
    order = np.random.default_rng(0).permutation(count)
    other = dict(zip(order, np.roll(order, 1), strict=True))
    wrong = [replace(p, caption=true[other[at]].caption) for at, p in enumerate(true)]
    results, encoded = map(list, zip(*tagger.tag_and_embed(true), strict=True))
    results += tagger.tag_embedded(wrong, encoded)
    confirmed = np.array([tags.confirmed or 0 for tags in results])
    vectors = np.array([one.vector for one in encoded * 2])
    cosine = np.vecdot(text_embeddings([p.caption for p in true + wrong]), vectors)
    is_true = np.arange(2 * count) < count
    print(
        f"{name}, {count}: AUC of confirmed {roc_auc_score(is_true, confirmed):.3f}, "
        f"of the cosine {roc_auc_score(is_true, cosine):.3f}"
    )
    for least in (0.01, 0.25, 0.5):
        kept = confirmed >= least
        print(f"  from {least}: keeps {kept[is_true].mean():.0%} and {kept[~is_true].mean():.0%}")


def as_jpeg(picture, number, padding):
    image = Image.open(picture.path).convert("RGB")
    image = image.resize(SHAPES[number % 4]) if image.width == image.height else image
    content = io.BytesIO()
    image = ImageOps.pad(image, (256, 256), color="white") if padding else image
    image.save(content, "JPEG", quality=95)
    return content.getvalue()


def precision(pictures, padding):
    files = (as_jpeg(picture, at, padding) for at, picture in enumerate(pictures))
    hits = 0
    for picture, tags in zip(pictures, Tagger(top=8, min_score=0).tag_all(files), strict=True):
        first = list(dict.fromkeys(term.term.split()[-1] for term in tags.terms))[:5]
        hits += len({noun.split()[-1] for noun in picture.labels["nouns"]} & set(first))
    return hits / 5 / len(pictures)


def main(data):
    for name, path in SETS.items():
        shuffled(name, [p for p in read(data / path) if p.captions and p.image])
    named = [p for path in SETS.values() for p in read(data / path) if p.labels.get("nouns")]
    print(
        f"P@5 on {len(named)}: {precision(named, False):.3f}, padded {precision(named, True):.3f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
