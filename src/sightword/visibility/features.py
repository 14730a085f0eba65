"""Everything in the text that can speak for a term. A ranker lists the features that it reads."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Array, Floats
from sightword.visibility.corpus import Frequencies, OwnVectors, hashed
from sightword.visibility.meaning import Meaning
from sightword.visibility.proposals import Proposals
from sightword.visibility.syntax import Syntax
from sightword.words import candidates, closed, glossary, vectors
from sightword.words.concreteness import Concreteness

PAPER = ("idf", "caption similarity", "concreteness", "pattern", "position", "source")
# Tokens and mentions beyond these are more than the ranker has seen, and must not count for more.
LONG, OFTEN = 300, 6
# WordNet's lexicographer files, in groups.
CLASSES = {
    "organism": (5, 20),
    "artifact": (6,),
    "body": (8,),
    "person": (18,),
    "food or substance": (13, 27),
    "natural object": (17, 3),
    "place": (15,),
    "group": (14,),
    "happening": (4, 11, 22, 19),
    "message": (10,),
    "state": (26,),
    "measure": (7, 21, 23, 24, 28),
}


@dataclass(frozen=True)
class Corpus:
    frequencies: Frequencies
    vectors: OwnVectors | None = None


class Features:
    """`features["idf"]` has one element for each term. Only what is read is computed."""

    def __init__(self, proposals: Proposals, corpus: Corpus, concreteness: Concreteness) -> None:
        self.proposals = proposals
        self.passages = proposals.passages
        self.corpus = corpus
        self.syntax = Syntax(proposals)
        self.meaning = Meaning(proposals, concreteness, corpus.vectors)
        self._computed: dict[str, Floats] = {}

    def __getitem__(self, feature: str) -> Floats:
        if feature not in self._computed:
            self[feature] = FEATURES[feature](self)
        return self._computed[feature]

    def __setitem__(self, feature: str, values: Array) -> None:
        self._computed[feature] = values.astype(np.float32, copy=False)

    def best(self, values: Array, where: Array | bool = True) -> Array:
        """The greatest over the term's mentions, or 0 if it has none `where`."""
        return self.proposals.most(values * where)

    def at_first(self, values: Array) -> Array:
        return values[self.proposals.first]

    def below_best(self, feature: str) -> Floats:
        """How far it is under the best of the terms that were found in the record."""
        values, record = self[feature], self.proposals.record
        best = np.full(len(self.proposals.records), values.min())
        np.maximum.at(best, record[self.proposals.is_found], values[self.proposals.is_found])
        return np.minimum(values - best[record], 0)

    def of_record(self, tokens: Array, texts: Array) -> Floats:
        """The sum of `tokens` over some of the record's texts."""
        return self.proposals.by_record(self.passages.by_text(tokens) * texts)[
            self.proposals.record
        ]

    def head_is(self, flags: int) -> Array:
        return self.passages.word_flags[self.meaning.head] & flags != 0

    def form_is(self, form: int) -> Array:
        return self.proposals.forms == form


def _in_class(classes: tuple[int, ...]) -> Callable[[Features], Array]:
    is_among = np.isin(np.arange(vectors.NO_CLASS + 1), classes)
    return lambda f: is_among[f.passages.glossary.dictionary.classes[f.meaning.senses]]


def _caption_length(f: Features) -> Floats:
    return f.of_record(f.passages.ids != 0, f.proposals.is_caption)


def _share_of_caption(f: Features, marked: Array) -> Floats:
    return np.sqrt(f.of_record(marked, f.proposals.is_caption) / (5 + _caption_length(f)))


def _is_name(f: Features) -> Array:
    proposals = f.proposals
    return proposals.total(f.passages.is_name[proposals.end - 1]) / proposals.total(
        proposals.end > 0
    )


_LISTING = {",", ";", "and", "or"}
_SHOWING = {
    "shows",
    "show",
    "showing",
    "depicts",
    "depicting",
    "demonstrating",
    "revealing",
    "reveals",
    "note",
}

FEATURES: dict[str, Callable[[Features], Array]] = {
    # The paper's six. Concreteness is scaled to run from 0 to 1.
    "idf": lambda f: f.corpus.frequencies.idf(hashed(f.proposals.keys)),
    "caption similarity": lambda f: f.meaning.caption_similarity(),
    "concreteness": lambda f: (f.meaning.concreteness(head_only=False) - 1) / 4,
    "pattern": lambda f: f.best(f.syntax.pattern),
    "position": lambda f: f.best(f.syntax.position),
    "source": lambda f: f["in caption"] * f["in context"],
    # Where it stands
    "in caption": lambda f: f.best(f.proposals.in_caption),
    "in context": lambda f: f.best(f.proposals.in_context),
    "caption mentions": lambda f: np.log1p(
        f.proposals.total(f.proposals.in_caption).clip(max=OFTEN)
    ),
    "context mentions": lambda f: np.log1p(
        f.proposals.total(f.proposals.in_context).clip(max=OFTEN)
    ),
    "head in caption": lambda f: f.best(f.proposals.is_head, f.proposals.in_caption),
    "head": lambda f: f.best(f.proposals.is_head),
    "early phrase": lambda f: f.best(2 / (2 + f.syntax.phrases_before), f.proposals.in_caption),
    "early sentence": lambda f: f.best(1 / (1 + f.syntax.sentences_before), f.proposals.in_caption),
    "in brackets": lambda f: f.best(f.syntax.in_brackets),
    "after panel": lambda f: f.best(f.syntax.after_panel, f.proposals.in_caption),
    "after this": lambda f: f.best(f.syntax.after({"this", "these"}), f.proposals.in_caption),
    "after shows": lambda f: f.best(f.syntax.after(_SHOWING)),
    "before reference": lambda f: f.best(f.syntax.before_reference),
    "after reference": lambda f: f.best(f.syntax.after_reference),
    "after of": lambda f: f.at_first(f.syntax.follows({"of"})),
    "after in": lambda f: f.at_first(f.syntax.follows({"in", "on", "at", "near", "over"})),
    "after for": lambda f: f.at_first(f.syntax.follows({"for", "by", "from", "to", "during"})),
    "after as": lambda f: f.at_first(f.syntax.follows({"as", "like", "including", "called"})),
    "in a list": lambda f: f.at_first(
        f.syntax.follows(_LISTING) & f.syntax.precedes(_LISTING | {"."})
    ),
    "before of": lambda f: f.at_first(f.syntax.precedes({"of"})),
    "before bracket": lambda f: f.at_first(f.syntax.precedes({"("})),
    "before verb": lambda f: f.at_first(f.syntax.precedes_verb),
    "indefinite": lambda f: f.at_first(f.syntax.is_indefinite),
    "denied": lambda f: _denied(f),
    # What sort of term it is
    "words": lambda f: np.log((f.meaning.words != 0).sum(axis=1).clip(min=1)),
    "set phrase": lambda f: f.form_is(candidates.SET_PHRASE),
    "name": _is_name,
    "code": lambda f: f.head_is(glossary.CODE),
    "no sense": lambda f: f.meaning.senses < 0,
    "adjective": lambda f: f.head_is(vectors.ADJECTIVE),
    "head concreteness": lambda f: f.meaning.concreteness(head_only=True),
    "commonness": lambda f: f.meaning.trait(vectors.COMMONNESS),
    "visual": lambda f: f.meaning.trait(vectors.SENSES.index("visual")),
    "haptic": lambda f: f.meaning.trait(vectors.SENSES.index("haptic")),
    "often physical": lambda f: f.meaning.trait(vectors.PHYSICAL),
    "physical": lambda f: f.passages.glossary.dictionary.is_physical[f.meaning.senses],
    **{name: _in_class(classes) for name, classes in CLASSES.items()},
    # How it relates to the rest
    "context similarity": lambda f: f.meaning.nearness(f.meaning.context),
    "subject similarity": lambda f: f.meaning.nearness(f.meaning.subject),
    "opening similarity": lambda f: f.meaning.nearness(f.meaning.opening),
    "share of caption": lambda f: np.sqrt(f.meaning.early_share()),
    "letters": lambda f: np.log1p(list(map(len, f.proposals.keys))),
    "less like opening": lambda f: f.below_best("opening similarity"),
    "less idf": lambda f: f.below_best("idf"),
    "rest similarity": lambda f: f.meaning.nearness_to_the_rest(),
    "broader": lambda f: f.meaning.is_above((f["head in caption"] > 0) & (f["physical"] > 0)),
    "less similar": lambda f: f.below_best("caption similarity"),
    "less like subject": lambda f: f.below_best("subject similarity"),
    "less concrete": lambda f: f.below_best("head concreteness"),
    # Of the record alone
    "caption length": lambda f: np.log1p(_caption_length(f).clip(max=LONG)),
    "context length": lambda f: np.log1p(
        f.of_record(f.passages.ids != 0, f.proposals.is_context).clip(max=LONG)
    ),
    "caption concreteness": lambda f: np.nan_to_num(f.meaning.caption_concreteness, nan=3)[
        f.proposals.record
    ],
    "chart words": lambda f: _share_of_caption(f, f.passages.among(closed.OF_CHARTS)),
    "picture words": lambda f: _share_of_caption(f, f.passages.among(closed.OF_THINGS)),
    "jargon": lambda f: _share_of_caption(f, f.passages.has(glossary.CODE | glossary.NUMBER)),
}


def _denied(f: Features) -> Array:
    """Whether every mention denies it, going by the caption if that has one."""
    proposals = f.proposals
    counted = proposals.in_caption | (f["in caption"] == 0)[proposals.term]
    return proposals.total(counted & ~f.syntax.is_denied) == 0
