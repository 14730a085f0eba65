"""Measures how well a model names pictures: python benchmarks/quality.py DATA [--model DIR]"""

import argparse
from collections import Counter
from pathlib import Path

from sightword import Tagger, read
from sightword.labels import read_labelled
from sightword.model import Model
from sightword.training.scoring import at_defaults, scored, terms_of_method
from sightword.training.sources import HELD_OUT

SETS = {
    "COCO": ("photos/coco-dev.jsonl", "p_at_5"),
    "Flickr8k": ("photos/flickr8k-dev.jsonl", "p_at_5"),
    "Textbook photographs": ("figures/textbooks-labelled.jsonl", "p_at_5"),
    "Objects": ("photos/objects-dev.jsonl", "hit_at_5"),
}


def naming(folder, path, measure):
    """As `tag --top 8 --min-score 0` gives them, and as they are before one is chosen a thing."""
    model = Model(folder)
    lexicon = model.naming.method.knowledge.lexicon
    pictures = [picture for picture in read(path) if picture.labels.get("nouns")]
    labelled = read_labelled(pictures, model.english, lexicon)
    results = Tagger(folder, top=8, min_score=0, use="pixels").tag_all(
        row.picture for row in labelled.rows
    )
    given = [[(term.term, term.visible) for term in tags.terms] for tags in results]
    proposed = terms_of_method(model.naming.method, labelled.examples(lexicon))
    figures = {
        "pictures": len(given),
        measure: scored(given, labelled.rows).summary()[measure],
        "with every name for a thing": scored(proposed, labelled.rows).summary()[measure],
    } | (at_defaults(given, labelled.rows) if measure == "p_at_5" else {})
    return {name: round(value, 3) for name, value in figures.items()}


def specifics(folder, path):
    """Judge the `specific` of the term for each held-out photo's labelled object."""
    lexicon = Model(folder).naming.method.knowledge.lexicon
    pictures = list(read(path))[::HELD_OUT]
    verdicts = Counter(photos=len(pictures))
    for picture, tags in zip(pictures, Tagger(folder, use="pixels").tag_all(pictures), strict=True):
        label = lexicon.concept_index.get(picture.labels["concepts"][0], -1)
        true = lexicon.lineage(label)
        term = next((t for t in tags.terms if lexicon.concept_index.get(t.concept) in true), None)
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
    for name, (path, measure) in SETS.items():
        print(name, naming(arguments.model, arguments.data / path, measure))
    print("specific", specifics(arguments.model, arguments.data / "photos/objects-train.jsonl"))


if __name__ == "__main__":
    main()
