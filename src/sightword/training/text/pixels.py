"""Sets the terms of labelled records against their pictures, as tagging does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sightword.arrays import Floats
from sightword.fusion.likeness import Checked, Likeness, Look
from sightword.naming.namer import NamingModel
from sightword.parallel import batched
from sightword.records import Picture, is_part
from sightword.training.text.terms import Terms
from sightword.visibility.findings import Findings
from sightword.visibility.scoring import Scorer, VisibilityModel
from sightword.vision.store import picture_embeddings
from sightword.words.candidates import Extractor
from sightword.words.concreteness import Concreteness


@dataclass(frozen=True)
class Pictured(Checked):
    """`terms` are rows of a `Terms`. `errors` are of the pictures that could not be read."""

    errors: list[str]

    def revised(self, scorer: Scorer, terms: Terms, from_text: Floats) -> Floats:
        """Logits for all of `terms`. One that was not checked keeps those from the text."""
        logits = from_text.copy()
        logits[self.terms] = self.logits(scorer, terms.features["denied"][self.terms])
        return logits


def check_pictures(
    records: Sequence[Picture],
    terms: Terms,
    logits: Floats,
    naming: NamingModel,
    model: VisibilityModel,
    extractor: Extractor,
    concreteness: Concreteness,
) -> Pictured:
    """`logits` are from the text; for training, by a model that did not see `terms`."""
    pictured = [at for at, record in enumerate(records) if record.image is not None]
    vectors, errors = picture_embeddings([records[at] for at in pictured])
    likeness = Likeness(naming.method.knowledge)
    rows, parts = [np.zeros(0, int)], []
    for batch in batched((at for at in range(len(pictured)) if at not in errors), 128):
        places = [pictured[at] for at in batch]
        findings = Findings([records[at] for at in places], extractor, model, concreteness)
        if len(own := np.flatnonzero(np.isin(terms.record, places))):
            findings.logits = logits[own]
            boxed = np.array([is_part(records[at].box) for at in places])
            look = Look(*naming.method(vectors[batch], boxed), naming.kinds(vectors[batch]))
            checked = likeness(findings, look, np.arange(len(batch)))
            rows.append(own[checked.terms])
            parts.append(checked.features)
    features = {name: np.concatenate([part[name] for part in parts]) for name in (parts or [{}])[0]}
    return Pictured(np.concatenate(rows), features, list(errors.values()))
