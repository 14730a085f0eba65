"""Measures how well a model names pictures: python benchmarks/quality.py DATA [--model DIR]"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import mean

from sightword import Tagger, read
from sightword.model import Model
from sightword.training.default import HELD_OUT

SETS = {
    "P@5, COCO": "photos/coco-dev.jsonl",
    "P@5, Flickr8k": "photos/flickr8k-dev.jsonl",
    "P@5, textbook photographs": "figures/textbooks-labelled.jsonl",
    "Objects: name in the top 5": "photos/objects-dev.jsonl",
}


def last_words(phrases):
    return list(dict.fromkeys(phrase.split()[-1] for phrase in phrases))


def hits(tagger, path):
    """For each picture that has nouns, how many of the first five terms are among them."""
    pictures = [picture for picture in read(path) if picture.labels.get("nouns")]
    for picture, tags in zip(pictures, tagger.tag_all(pictures), strict=True):
        given = last_words(term.term for term in tags.terms)[:5]
        yield len(set(given) & set(last_words(picture.labels["nouns"])))


def specifics(model, path):
    """Judge the `specific` of the term for each held-out photo's labelled object."""
    lexicon = Model(model).naming.proposer.lexicon
    pictures = list(read(path))[::HELD_OUT]
    verdicts = Counter(photos=len(pictures))
    for picture, tags in zip(pictures, Tagger(model).tag_all(pictures), strict=True):
        label = lexicon.concept_index.get(picture.labels["concepts"][0], -1)
        true = lexicon.lineage(label)
        term = next((t for t in tags.terms if lexicon.concept_index[t.concept] in true), None)
        verdicts["with any specific"] += any(t.specific for t in tags.terms)
        verdicts["object named"] += term is not None
        if term and term.specific:
            meant = {c for c, words in enumerate(lexicon.lemmas) if words[:1] == [term.specific]}
            below = any(label in lexicon.lineage(concept) for concept in meant)
            verdicts["right" if meant & true else "finer than the label" if below else "wrong"] += 1
    return dict(verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    tagger = Tagger(arguments.model, top=8, min_score=0, use="pixels")
    for name, path in SETS.items():
        found = list(hits(tagger, arguments.data / path))
        score = mean(found) / 5 if name.startswith("P@5") else mean(map(bool, found))
        print(f"{name}: {score:.3f} on {len(found)} pictures")
    print("specific:", specifics(arguments.model, arguments.data / "photos/objects-train.jsonl"))


if __name__ == "__main__":
    main()
