"""Builds the text side of the shipped model: concreteness, idf and the two rankers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sightword.arrays import Bools, Floats, Ints, sigmoid
from sightword.naming.namer import NamingModel
from sightword.progress import say
from sightword.readers.norms import read_norms
from sightword.records import Picture
from sightword.training import tables
from sightword.training.text import scorers
from sightword.training.text.concreteness import Regression, fit_concreteness
from sightword.training.text.counting import count_terms
from sightword.training.text.labels import TASKS, read_marks
from sightword.training.text.measures import calibration_error, ranking_figures
from sightword.training.text.pixels import check_pictures
from sightword.training.text.sources import TextSources, group_of
from sightword.training.text.terms import Terms, cross_validated, folds_of, tabulate
from sightword.visibility.features import Corpus
from sightword.visibility.scoring import Scorer, VisibilityModel
from sightword.words.candidates import Extractor
from sightword.words.concreteness import Concreteness
from sightword.words.glossary import Glossary

FOLDS, STEPS, MEMBERS = 5, 1100, 3
PIXEL_HIDDEN, PIXEL_STEPS = 32, 1000
# How often a term is drawn, against one that has only alt text to go by.
SEEN, LABELLED = 18, 6
SWAPPED = 0.3


def train_concreteness(
    sources: TextSources, words: Glossary, random: np.random.Generator
) -> Concreteness:
    ratings = read_norms(str(sources.folder / "words/glasgow.csv.gz")).ratings
    entries = (entry.rpartition(" ") for entry in sorted(tables.words("phrase-concreteness")))
    phrases = {phrase: float(rating) for phrase, _, rating in entries}
    regression = Regression(words.table, ratings, None, random)
    return fit_concreteness(regression, words, ratings, phrases, None)


def train_visibility(
    sources: TextSources,
    words: Glossary,
    concreteness: Concreteness,
    naming: NamingModel,
    random: np.random.Generator,
) -> VisibilityModel:
    extractor = Extractor(words)
    corpus = Corpus(count_terms(sources.figures, extractor, None))
    records = sources.labelled + [replace(f, image=None) for f in sources.described]
    terms = tabulate(
        records, [read_marks(r, extractor) for r in records], extractor, corpus, concreteness
    )
    assert terms is not None
    is_seen, is_labelled = terms.record < len(sources.seen), terms.record < len(sources.labelled)
    weights = np.where(is_seen, SEEN, np.where(is_labelled, LABELLED, 1))
    # A book is held out with all its figures, those that have only alt text too.
    books = folds_of(list(map(group_of, sources.labelled)), FOLDS, random)
    fold_of_book = dict(zip(map(group_of, sources.labelled), books.tolist(), strict=True))
    folds = np.array([fold_of_book.get(group_of(record), -1) for record in records])[terms.record]

    def from_text(rows: Ints) -> Scorer:
        draws, width = np.repeat(rows, weights[rows]), terms.vectors.shape[1]
        starts = [
            scorers.new_scorer(terms.features, width, scorers.HIDDEN, random)
            for _ in range(MEMBERS)
        ]
        inputs = (terms.features, terms.vectors, terms.targets)
        return scorers.averaged(
            [scorers.taught(s, *inputs, draws, STEPS, scorers.RATE, random) for s in starts]
        )

    held_out = cross_validated(folds, from_text, lambda scorer, rows: terms[rows].logits(scorer))
    is_typical = is_labelled & terms.is_found
    text_scorer = scorers.calibrated(
        from_text(np.arange(len(terms))), held_out[is_typical], terms.targets[is_typical]
    )
    lines = scorers.platt(held_out[is_typical], terms.targets[is_typical])
    held_out = held_out * lines[:, 0] + lines[:, 1]
    _report("From text", terms, held_out, is_seen, is_typical, random)
    paper = cross_validated(
        np.where(is_seen, folds, -1),
        lambda rows: scorers.paper_scorer(
            own := terms[rows[(is_seen & terms.is_scored)[rows]]], own.targets, False, random
        ),
        lambda scorer, rows: terms[rows].logits(scorer),
    )
    _report("The paper's features", terms, paper, is_seen, None, random)

    model = VisibilityModel(corpus, text_scorer, text_scorer)
    pictured = check_pictures(records, terms, held_out, naming, model, extractor, concreteness)
    # Textbook captions always suit their pictures. Others do not, and so some are swapped here.
    swapped = check_pictures(
        _swapped(records, random), terms, held_out, naming, model, extractor, concreteness
    )
    checked = np.concatenate([pictured.terms, swapped.terms])
    features = {n: np.concatenate([v, swapped.features[n]]) for n, v in pictured.features.items()}
    del features["chart"]  # too few to learn from
    by_chance = np.where(swapped.features["named"] >= 0.5, np.nan, 0)
    targets = np.vstack(
        [terms.targets[pictured.terms, :2], np.column_stack([by_chance] * 2)]
    ).astype(np.float32)
    counts = np.concatenate([weights[pictured.terms] // LABELLED, np.ones(len(swapped.terms), int)])

    def with_pixels(rows: Ints) -> Scorer:
        start = scorers.new_scorer(features, 0, PIXEL_HIDDEN, random)
        draws = np.repeat(rows, counts[rows])
        return scorers.taught(
            start,
            features,
            None,
            targets,
            draws,
            PIXEL_STEPS,
            scorers.RATE,
            random,
            scorers.PIXEL_NOISE,
        )

    both = held_out.copy()
    both[pictured.terms] = cross_validated(
        folds[checked],
        with_pixels,
        lambda scorer, rows: pictured.revised(scorer, terms, held_out)[checked[rows]],
    )[: len(pictured.terms)]
    _report(
        "With the pixels",
        terms,
        both,
        is_seen,
        is_typical & np.isin(terms.record, terms.record[pictured.terms]),
        random,
    )
    return replace(model, with_pixels=with_pixels(np.arange(len(targets))))


def _swapped(records: Sequence[Picture], random: np.random.Generator) -> list[Picture]:
    """Some records get the picture of another book's figure, and the others none."""
    pictured = [record for record in records if record.image is not None]
    swapped = []
    for record in records:
        other = pictured[random.integers(len(pictured))]
        is_swapped = (
            record.image and group_of(other) != group_of(record) and random.random() < SWAPPED
        )
        swapped.append(replace(record, image=other.image if is_swapped else None))
    return swapped


def _report(
    title: str,
    terms: Terms,
    logits: Floats,
    is_seen: Bools,
    is_typical: Bools | None,
    random: np.random.Generator,
) -> None:
    """AUC on the figures that were labelled from their pictures, cross-validated by book."""
    rows = is_seen & terms.is_scored
    for output, task in enumerate(TASKS):
        is_right = terms.targets[:, output] > 0.5
        figures = ranking_figures(terms[rows], logits[rows, output], is_right[rows], random)
        line = ", ".join(f"{name} {figures[name]:.3f}" for name in ("auc", "p_at_3", "r_at_3"))
        if is_typical is not None:
            error = calibration_error(sigmoid(logits[is_typical, output]), is_right[is_typical])
            line += f", calibration error {error:.3f}"
        say(f"{title}, {task}: {line}")
