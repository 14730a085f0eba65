"""Writes a term as an index would: in the singular, and with only the capitals that are its own."""

from collections.abc import Sequence

from sightword.words import glossary
from sightword.words.passages import Passages


def spelled(key: str, passages: Passages, start: int, end: int, is_name: Sequence[bool]) -> str:
    """The term `key`, which stands from `start` to `end`. `is_name` is that of `passages`."""
    tokens = passages.tokens[start:end]
    if "".join(tokens).islower():
        return key
    entries = [passages.glossary.entry(token) for token in tokens]
    has_a_name = any(
        is_name[at] and not e.flags & glossary.CODE for at, e in enumerate(entries, start)
    )
    is_all_one_name = has_a_name and entries[-1].flags & glossary.CAPITAL
    words = [
        token if is_all_one_name or is_name[at] or entry.flags & glossary.CODE else entry.lower
        for at, (token, entry) in enumerate(zip(tokens, entries, strict=True), start)
    ]
    head = entries[-1]
    is_proper_plural = len(tokens) > 1 and is_all_one_name and not head.flags & glossary.CODE
    if head.lemma != head.lower and key.endswith(head.lemma) and not is_proper_plural:
        same = next(
            (
                at
                for at, pair in enumerate(zip(head.lower, head.lemma, strict=False))
                if pair[0] != pair[1]
            ),
            len(head.lemma),
        )
        words[-1] = words[-1][:same] + head.lemma[same:]
    return " ".join(words).replace(" 's", "'s").replace(" \u2019s", "\u2019s")
