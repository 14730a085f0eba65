"""The paper's parts, each on made-up data with a known answer."""

from dataclasses import replace

import numpy as np
import pytest

from sightword.catalogue import FROM_PICTURE, MOST_FREQUENT, catalogue, gain_summary
from sightword.naming.examples import folds_by_photo, unlabelled
from sightword.naming.neighbours import Memory
from sightword.naming.sightings import sighted
from sightword.training.choice import chances
from sightword.training.context import fit_context
from sightword.training.gain import cross_validated
from sightword.training.per_concept import nested_choices, per_concept
from sightword.training.ranking import Rows, fit_rank_svm

COUNT = 240


@pytest.fixture
def random():
    return np.random.default_rng(0)


def examples_of(vectors, names):
    examples = unlabelled(vectors.astype(np.float32))
    examples.names[:, : names.shape[1]] = names
    examples.uses[:, : names.shape[1]] = names >= 0
    return replace(examples, describers=np.ones(len(vectors), np.float32))


@pytest.fixture
def apples(model, lexicon, random):
    """One axis of the picture decides "apple" or "fruit", and another whether either is said."""
    knowledge = model.naming.method.knowledge
    axes = random.choice([-1.0, 1.0], (COUNT, 2))
    vectors = knowledge.space.mean + axes @ np.linalg.pinv(knowledge.space.axes).T[:2]
    names = np.where(axes[:, 0] > 0, lexicon.name_index["apple"], lexicon.name_index["fruit"])
    examples = examples_of(vectors, np.where(axes[:, 1] > 0, names, -1)[:, None])
    concepts = np.full(COUNT, lexicon.sense("apple"))
    return knowledge, sighted(knowledge, examples, np.arange(COUNT), concepts)


def test_a_concepts_own_classifiers(apples, lexicon, random):
    knowledge, seen = apples
    described, choice, record = per_concept(lexicon, seen, knowledge.counts, random)
    said = described(seen.scenes, seen.concepts[:, None])[:, 0]
    assert ((said > 0.5) == seen.uses.any(axis=1)).all()
    seen = seen.described
    assert (chances(choice, lexicon, seen).argmax(axis=1) == seen.uses.argmax(axis=1)).all()
    assert record.choice_accuracy[seen.concepts[0]] == 1


def test_the_gain_over_the_most_frequent_name(apples, lexicon, random):
    knowledge, seen = apples[0], apples[1].described
    folds = folds_by_photo(seen.photos, 3, random)
    scores = cross_validated(knowledge, seen, folds, random)
    (entry,) = catalogue(lexicon, seen, scores | {"svm": nested_choices(seen, folds, random)})
    assert {name.word for name in entry.names} == {"apple", "fruit"}
    assert entry.accuracy[MOST_FREQUENT] < 0.6 < entry.accuracy[FROM_PICTURE]
    assert entry.accuracy["svm"] == 1
    assert gain_summary([entry], "svm")["improved"] == 1


def test_rank_svm_needs_products_for_an_interaction(random):
    a, b = random.standard_normal((2, 2000), np.float32)
    rows = Rows({"a": a, "b": b}, (a * b > 0).astype(np.float32), 0 * a)

    def accuracy(products):
        ranker = fit_rank_svm(rows, random, products)
        return ((ranker(rows.features) > 0.5) == (a * b > 0)).mean()

    assert accuracy(False) < 0.6 < 0.9 < accuracy(True)


def test_context_knows_which_words_go_together(random):
    groups = np.tile([[0, 1, 2, 3], [4, 5, 6, 7]], (400, 1))
    context = fit_context(examples_of(np.zeros((800, 1)), groups), 8, random)
    for feature in context(np.array([[0, 4]]), np.array([[1, 2, 3, -1, -1, -1]]))[:2]:
        assert feature[0, 0] > feature[0, 1]
    *_, mean_chance = context(np.array([[0, 4]]), np.array([[1, 2, 3, -1, -1, -1]]))
    assert mean_chance[0, 0] > 0.5 > mean_chance[0, 1]


def test_tf_idf_passes_over_a_word_that_every_picture_has():
    vectors, names = np.tile(np.eye(2), (20, 1)), np.tile([[0, 1], [0, 2]], (20, 1))
    memory = Memory(examples_of(vectors, names), vectors.mean(axis=0), 3)
    (scores,) = memory.tf_idf(memory.nearest(vectors[:1])[0])
    assert scores.tolist() == pytest.approx([0, 10 * np.log(41 / 21), 0])


def test_the_rows_of_a_photo_share_a_fold(random):
    folds = folds_by_photo(np.repeat(np.arange(9), 4), 3, random).reshape(9, 4)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0]).tolist() == [3, 3, 3]
