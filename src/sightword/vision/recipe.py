"""What decides an embedding. Models and stored embeddings record it, since they depend on it."""

from sightword.vision.weights import REPOSITORY, REVISION

SIDE, WIDTH = 224, 768
# Tokens merged away in each layer, counted from 0: of 196, 76 are left at the end.
MERGES = {3: 32, 5: 32, 7: 32, 9: 24}
# Raise the last number when the graph or its calibration changes.
PICTURES = f"{REPOSITORY}@{REVISION} pictures int8 merge={MERGES} 1"
TEXTS = f"{REPOSITORY}@{REVISION} texts int8 1"


def prompt(name: str) -> str:
    """The text whose embedding stands for a name."""
    return f"this is a photo of {name}."
