import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightword.training import tables
from sightword.words.lexicon import NONE


@pytest.mark.parametrize(
    ("text", "nouns"),
    [
        ("Two dogs are chasing a tennis ball on the beach.", ["dog", "tennis ball", "beach"]),
        ("A man eats hot dogs near some fire hydrants", ["man", "hot dog", "fire hydrant"]),
        ("Children in jeans riding skate boards", ["child", "jeans", "skateboard"]),
        ("A woman smiles at the camera.", ["woman"]),
        ("A woman holds the camera.", ["woman", "camera"]),
        ("People wait for buses", ["people", "bus"]),
        ("", []),
    ],
)
def test_noun_phrases(model, lexicon, text, nouns):
    assert model.english.noun_phrases([text], lexicon.name_index) == [nouns]


@pytest.mark.parametrize(
    ("word", "singular"),
    [
        ("london bus", "london bus"),
        ("leaves", "leaf"),
        ("berries", "berry"),
        ("benches", "bench"),
        ("women", "woman"),
        ("grass", "grass"),
        ("bacteria", "bacteria"),
        ("wine glasses", "wine glasses"),
    ],
)
def test_singular(model, word, singular):
    assert model.english.singular(word) == singular


@given(st.lists(st.text(max_size=40), max_size=4))
def test_a_text_gets_the_same_nouns_in_any_company(model, texts):
    together = model.english.noun_phrases(texts, {"hot dog"})
    assert together == [model.english.noun_phrases([text], {"hot dog"})[0] for text in texts]


def test_the_lexicon_has_objects_scenes_and_stuff(lexicon):
    assert lexicon.detectable >= 12_000
    for concept in ("sky.n.01", "street.n.01", "snow.n.02", "beach.n.01", "beagle.n.01"):
        assert lexicon.concept_index[concept] < lexicon.detectable
    assert all(re.fullmatch(r"\S+\.n\.\d\d", concept) for concept in lexicon.concepts)


def test_a_trace_climbs_through_ordinary_words(lexicon):
    assert lexicon.trace("blenheim_spaniel.n.01")[-2:] == ["dog", "animal"]
    assert lexicon.trace("goldfish.n.01") == ["goldfish", "fish", "animal"]


def test_names_are_ordinary(model, lexicon):
    names = set(lexicon.names)
    assert not names & tables.words("not-things")
    assert not names & {"auratus", "canine", "placental", "instrumentality", "organism"}
    assert [name for name in names if model.english.singular(name) in names - {name}] == []


def test_no_word_for_a_person_is_outside_the_allow_list(lexicon):
    allowed = {entry.partition(":")[0] for entry in tables.words("people")}
    humans = {lexicon.sense("person"), lexicon.sense("people")}
    for name, senses in zip(lexicon.names, lexicon.senses.tolist(), strict=True):
        if any(humans & lexicon.lineage(sense) for sense in senses if sense != NONE):
            assert name in allowed
    for concept, lemmas in enumerate(lexicon.lemmas):
        if humans & lexicon.lineage(concept):
            assert set(lemmas) <= allowed


def test_no_name_or_label_can_offend(lexicon):
    phrases = [*lexicon.names, *(lemma for lemmas in lexicon.lemmas for lemma in lemmas)]
    used = {word for phrase in phrases for word in re.split("[ -]", phrase.lower())}
    assert not used & tables.words("unusable")
