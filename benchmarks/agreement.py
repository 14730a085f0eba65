"""Compares the published catalogue with two others: python benchmarks/agreement.py DATA"""

import argparse
import ast
import csv
import gzip
from pathlib import Path
from statistics import mean

from sklearn.metrics import cohen_kappa_score

from sightword.training.scoring import last_words
from sightword.training.wordnet import DEBIAN_FOLDER, WordNet
from sightword.writers.csv import BETWEEN

CATALOGUE = Path(__file__).parent.parent / "docs/catalogue.csv"


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def with_mathews(ours, theirs):
    """Theirs are single words, in no order, for the concepts that had a choice of names."""
    pairs = [
        (last_words(ours[row["ss_name"]]), set(last_words(ast.literal_eval(row["nouns"]))))
        for row in theirs
        if row["ss_name"] in ours
    ]
    first = mean(names[0] in nouns for names, nouns in pairs)
    found = mean(noun in names for names, nouns in pairs for noun in nouns)
    print(
        f"Mathews et al.: {len(pairs)} of {len(theirs)} concepts in common; our first name is one "
        f"of theirs for {first:.0%}; we list {found:.0%} of their names"
    )


def with_basic_level(ours, theirs, wordnet):
    """We take a concept to be basic-level when its first name is one of its own words."""
    votes = {row["Synsets"].removeprefix("Synset(")[1:-2]: row["vote"] == "b" for row in theirs}
    pairs = [
        (ours[concept][0] in map(str.lower, wordnet.synsets[concept].lemmas), vote)
        for concept, vote in votes.items()
        if concept in ours
    ]
    print(
        f"Basic-level labels: {len(pairs)} of {len(votes)} concepts in common; "
        f"{mean(a == b for a, b in pairs):.0%} agree, "
        f"kappa {cohen_kappa_score(*zip(*pairs, strict=True)):.2f}; "
        f"always saying no would give {mean(not vote for _, vote in pairs):.0%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    words = parser.parse_args().data / "words"
    ours = {row["concept"]: row["names"].split(BETWEEN) for row in rows(CATALOGUE)}
    with_mathews(ours, rows(words / "mathews-catalogue.csv.gz"))
    with_basic_level(ours, rows(words / "basic-level-labels.csv.gz"), WordNet(DEBIAN_FOLDER))


if __name__ == "__main__":
    main()
