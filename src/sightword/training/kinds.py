"""Trains the classifier of picture kinds, from descriptions of each kind and from pictures."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from sightword.arrays import Floats
from sightword.naming.kinds import KindClassifier
from sightword.naming.knowledge import PictureSpace
from sightword.ranking.network import Network
from sightword.training import tables
from sightword.training.descent import on_embeddings
from sightword.training.standins import StandIns
from sightword.vision.store import text_embeddings

# Stand-ins drawn for each description.
DRAWS = 30


def fit_kinds(
    pictures: Floats, kinds: Sequence[str], standins: StandIns, space: PictureSpace
) -> KindClassifier:
    described, descriptions = zip(*tables.rows("kinds", "|"), strict=True)
    imagined = standins.for_texts(np.repeat(text_embeddings(descriptions), DRAWS, axis=0))
    inputs = space.centred(np.concatenate([imagined, pictures]))
    classifier = LogisticRegression(C=0.01, max_iter=500)
    classifier.fit(inputs, [*np.repeat(described, DRAWS), *kinds])
    scorer = Network([classifier.coef_.astype("f")], [classifier.intercept_.astype("f")])
    return KindClassifier(classifier.classes_.tolist(), on_embeddings(scorer, space))
