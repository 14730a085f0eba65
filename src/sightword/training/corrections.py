"""Turns a library's decisions into labels. A term that nobody reviewed teaches nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sightword.labels import Labelled, Labels
from sightword.library.lessons import Lesson
from sightword.naming.examples import DESCRIBERS, MOST_NAMES
from sightword.naming.namer import NamingModel
from sightword.parallel import batched
from sightword.records import Picture, is_part
from sightword.training.text.labels import REFUSED
from sightword.vision.recipe import WIDTH
from sightword.words.lexicon import NONE, Lexicon
from sightword.words.phrases import English

# Under this, the model's own score is as good as zero.
NEGLIGIBLE = 0.02


def naming_labels(lessons: Sequence[Lesson], model: NamingModel, english: English) -> Labelled:
    """Each unreviewed name gets the model's own score as its target, which leaves it as it is."""
    photos = [
        lesson
        for lesson in lessons
        if lesson.vector is not None
        and not lesson.picture.article
        and any(decision.visible is not None for decision in lesson.decisions)
    ]
    lexicon, rows = model.method.knowledge.lexicon, []
    vectors = np.array([lesson.vector for lesson in photos], np.float32).reshape(-1, WIDTH)
    for some in batched(range(len(photos)), 64):
        boxed = np.array([is_part(photos[at].picture.box) for at in some])
        features, visible = model.method(vectors[some], boxed)
        for at, names, scores in zip(some, features.names, visible, strict=True):
            pairs = sorted(zip(scores.tolist(), names.tolist(), strict=True))[-MOST_NAMES:]
            own = {lexicon.names[n]: s for s, n in pairs if n != NONE and s >= NEGLIGIBLE}
            rows.append(_corrected(photos[at], own, lexicon, english))
    return Labelled(rows, vectors, np.arange(len(rows)))


def new_names(lessons: Sequence[Lesson], lexicon: Lexicon, english: English) -> dict[str, str]:
    """What the user calls things that are no people, each with its spelling: "Rex" for a dog."""
    return {
        _word(decision.term, lexicon, english): decision.term
        for lesson in lessons
        for decision in lesson.decisions
        if decision.replaces in lexicon.name_index
        and not lexicon.is_human(lexicon.sense(decision.replaces or ""))
    }


def as_spelled(model: NamingModel, spellings: Mapping[str, str]) -> NamingModel:
    """Training knows new words in lower case."""
    knowledge = model.method.knowledge
    old, spelled = knowledge.lexicon, lambda word: spellings.get(word, word)
    lexicon = replace(
        old,
        names=list(map(spelled, old.names)),
        vague=list(map(spelled, old.vague)),
        neutral={word: other for word, other in old.neutral.items() if word not in spellings},
    )
    method = replace(model.method, knowledge=replace(knowledge, lexicon=lexicon))
    return replace(model, method=method)


def _word(term: str, lexicon: Lexicon, english: English) -> str:
    known = (word for word in (term.lower(), term) if word in lexicon.name_index)
    return next(known, english.singular(term.lower()))


def _corrected(lesson: Lesson, own: dict[str, float], lexicon: Lexicon, english: English) -> Labels:
    accepted, refused = (
        [
            _word(decision.term, lexicon, english)
            for decision in lesson.decisions
            if decision.visible is mark
        ]
        for mark in (True, False)
    )
    # What is no dog is no puppy either.
    absent = {lexicon.sense(name) for name in refused if name in lexicon.name_index}
    uses = {
        name: score
        for name, score in own.items()
        if name not in refused and absent.isdisjoint(lexicon.lineage(lexicon.sense(name)))
    }
    picture = replace(lesson.picture, image=lesson.picture.id, caption=None)
    return Labels(picture, uses | dict.fromkeys(accepted, DESCRIBERS), DESCRIBERS, accepted, [], [])


def text_labels(lessons: Sequence[Lesson]) -> list[Picture]:
    """The records that have text, each with the terms that were marked one way or the other."""

    def labels(lesson: Lesson) -> dict[str, list[str]]:
        found = {}
        for task, field in (("visible", "visible"), ("keywords", "keyword")):
            for name, mark in ((task, True), (REFUSED + task, False)):
                found[name] = [d.term for d in lesson.decisions if getattr(d, field) is mark]
        return found

    return [replace(own.picture, labels=labels(own)) for own in lessons if own.picture.has_text]
