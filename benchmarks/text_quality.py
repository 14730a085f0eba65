"""Scores visible terms and concreteness on data that the model was not trained on:
python benchmarks/text_quality.py DATA

The figures that need cross-validation are printed by `make model`.
"""

import csv
import gzip
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from sightword import Picture, Rater, Tagger, read
from sightword.model import Model
from sightword.readers.norms import read_norms
from sightword.training.text.concreteness import Regression


def pearson(pairs):
    return f"r {np.corrcoef(np.array(pairs).T)[0, 1]:.3f} on {len(pairs):,}"


def figures(data):
    records = list(read(data / "figures/articles-labelled.jsonl"))
    for use in ("text", "auto"):
        results = list(Tagger(use=use).tag_all(records))
        for label, score in (("visible", "visible"), ("keywords", "keyword")):
            aucs = []
            for record, tags in zip(records, results, strict=True):
                truth = [term.term in record.labels[label] for term in tags.terms]
                if 0 < sum(truth) < len(truth):
                    aucs.append(roc_auc_score(truth, [getattr(t, score) or 0 for t in tags.terms]))
            print(f"Article figures, {use}, {label}: AUC {np.mean(aucs):.3f} on {len(aucs)}")


def coverage(data):
    tagger = Tagger(use="text", top=500, min_score=0)
    for name in ("textbooks", "articles"):
        records = [
            replace(r, candidates=None) for r in read(data / f"figures/{name}-labelled.jsonl")
        ]
        covered = []
        for record, tags in zip(records, tagger.tag_all(records), strict=True):
            ours = {term.term.lower().split()[-1] for term in tags.terms}
            covered += [term.split()[-1] in ours for term in record.labels["visible"]]
        print(f"Visible terms covered, {name}: {np.mean(covered):.1%} of {len(covered)}")


def captions(data):
    tagger = Tagger(use="text")
    records = list(read(data / "captions/clan.jsonl"))
    scores = [tags.terms[0].visible for tags in tagger.tag_all(records)]
    auc = roc_auc_score([bool(record.labels["visible"]) for record in records], scores)
    print(f"CLaN: AUC {auc:.3f} on {len(records)}")
    with (data / "captions/icc-concreteness.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    results = tagger.tag_all(Picture(caption=row["caption"]) for row in rows)
    ours = [tags.concreteness or 3 for tags in results]
    truth = [float(row["concreteness_annotation"]) for row in rows]
    for name, values in (("sightword", ours), ("ICC", [float(row["icc_score"]) for row in rows])):
        pairs = list(zip(values, truth, strict=True))
        print(f"ICC's captions, {name}: {pearson(pairs)}, rho {spearmanr(values, truth)[0]:.3f}")


def words(data):
    rater, model, path = Rater(), Model(), data / "words/brysbaert.tsv.gz"
    with gzip.open(path, "rt") as file:
        nouns = {
            r["Word"].lower()
            for r in csv.DictReader(file, dialect="excel-tab")
            if r["Dom_Pos"] == "Noun"
        }
    ratings = read_norms(str(path)).ratings
    ours = {word: rater.rate(word) for word in ratings}
    for name, chosen in (
        ("words", list(ratings)),
        ("nouns", sorted(nouns)),
        ("nouns that were predicted", [n for n in nouns if ours[n].source == "predicted"]),
    ):
        print(f"Brysbaert, {name}: {pearson([(ours[w].concreteness, ratings[w]) for w in chosen])}")
    table = model.glossary.table
    regression = Regression(table, ratings, model.concreteness, np.random.default_rng(0))
    pairs = list(zip(regression.cross_validated(), regression.truth, strict=True))
    of_nouns = [
        p for p, row in zip(pairs, regression.rows, strict=True) if table.words[row] in nouns
    ]
    print(f"With --norms, cross-validated: words {pearson(pairs)}, nouns {pearson(of_nouns)}")
    phrases = read_norms(str(data / "words/muraki-multiword.csv.gz")).ratings
    rated = [(rater.rate(phrase).concreteness, value) for phrase, value in phrases.items()]
    print(f"Muraki's phrases: {pearson(rated)}")
    by_rule = [
        (max(rater.rate(w).concreteness or 1 for w in p.split()), v) for p, v in phrases.items()
    ]
    print(f"The same by the paper's rule: {pearson(by_rule)}")


if __name__ == "__main__":
    for measure in (figures, coverage, captions, words):
        measure(Path(sys.argv[1]))
