"""What sort of picture it is: a photo, a drawing, a chart and so on."""

from dataclasses import dataclass

from sightword.arrays import Floats
from sightword.ranking.network import Network


@dataclass(frozen=True)
class KindClassifier:
    """`scorer` takes embeddings, and has an output for each of `kinds`."""

    kinds: list[str]
    scorer: Network

    def __call__(self, embeddings: Floats) -> list[str]:
        return [self.kinds[best] for best in self.scorer(embeddings).argmax(axis=1)]
