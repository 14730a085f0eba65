import numpy as np
import pytest

from sightword.naming.selection import Candidate, Selector


@pytest.fixture
def mass(lexicon):
    def of(shares):
        total = np.zeros(len(lexicon.concepts) + 1, np.float32)
        for concept, share in shares.items():
            total[list(lexicon.lineage(lexicon.concept_index[concept]))] += share
        return total

    return of


@pytest.fixture
def select(lexicon, mass):
    def names(scores, detected=None, neutral=False):
        candidates = [Candidate(name, lexicon.sense(name), s) for name, s in scores.items()]
        return [c.name for c in Selector(lexicon, neutral)(candidates, mass(detected or {}))]

    return names


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"couch": 0.9, "sofa": 0.8, "cat": 0.5}, ["couch", "cat"]),
        ({"ocean": 0.7, "sea": 0.6}, ["ocean"]),
        ({"dog": 0.9, "animal": 0.5, "puppy": 0.3}, ["dog"]),
        ({"ball": 0.8, "tennis ball": 0.7}, ["tennis ball"]),
        ({"ball": 0.8, "tennis ball": 0.2}, ["ball"]),
        ({"animal": 0.7, "otter": 0.6}, ["otter"]),
        ({"mandrill": 0.9, "monkey": 0.8}, ["monkey"]),
        ({"man": 0.9, "woman": 0.8, "person": 0.7}, ["man", "woman"]),
    ],
)
def test_one_term_for_each_thing(select, scores, expected):
    assert select(scores) == expected


def test_only_the_phrase_that_replaces_its_head_takes_its_score(lexicon, mass):
    def scores(proposed):
        candidates = [Candidate(name, lexicon.sense(name), s) for name, s in proposed.items()]
        return {c.name: c.visible for c in Selector(lexicon)(candidates, mass({}))}

    assert scores({"ball": 0.8, "tennis ball": 0.6}) == {"tennis ball": 0.8}
    lizards = {"iguana": 0.95, "lizard": 0.9, "green lizard": 0.1}
    assert scores(lizards) == {"iguana": 0.95, "green lizard": 0.1}


def test_unsure_between_cat_and_dog_is_animal(select):
    torn = {"domestic_animal.n.01": 0.1, "cat.n.01": 0.4, "dog.n.01": 0.4}
    assert select({"cat": 0.45, "dog": 0.4, "grass": 0.3}, torn) == ["animal", "grass"]
    assert select({"cat": 0.9, "dog": 0.8}, torn) == ["cat", "dog"]


def test_neutral_words(select):
    scores = {"man": 0.9, "woman": 0.8, "girl": 0.7, "hat": 0.5}
    assert set(select(scores, neutral=True)) <= {"person", "child", "hat"}
    assert select({"man": 0.9, "hat": 0.5}, neutral=True) == ["person", "hat"]


def test_specific_is_as_fine_as_we_are_sure(lexicon, mass):
    def specific(name, detected, neutral=False):
        return Selector(lexicon, neutral).specific(
            Candidate(name, lexicon.sense(name), 1), mass(detected)
        )

    assert specific("dog", {"cocker_spaniel.n.01": 0.8, "beagle.n.01": 0.1}) == "cocker spaniel"
    assert specific("dog", {"cocker_spaniel.n.01": 0.4, "clumber.n.01": 0.4}) == "spaniel"
    assert specific("dog", {"cocker_spaniel.n.01": 0.4, "beagle.n.01": 0.4}) is None
    assert specific("person", {"woman.n.01": 0.9}, neutral=True) is None
