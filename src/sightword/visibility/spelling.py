"""Writes a term as an index would: in the singular, and with only the capitals that are its own."""

from collections.abc import Sequence

from sightword.words import glossary
from sightword.words.glossary import Glossary


def spelled(key: str, tokens: Sequence[str], is_name: Sequence[bool], words: Glossary) -> str:
    """The term `key`, from its `tokens` in a text. `is_name` says whose capitals are their own."""
    entries = [words.entry(token) for token in tokens]
    is_code = [bool(entry.flags & glossary.CODE) or " " in entry.lower for entry in entries]
    has_a_name = any(name and not code for name, code in zip(is_name, is_code, strict=True))
    is_one_name = has_a_name and bool(entries[-1].flags & glossary.CAPITAL)
    if (noun := words.dictionary.index.get(key)) is not None and not is_one_name:
        is_one_name = bool(words.dictionary.is_proper[noun])
        is_name = [
            n and not e.flags & glossary.UNKNOWN for n, e in zip(is_name, entries, strict=True)
        ]
    written = [
        token if is_one_name or name or code else entry.lower
        for token, entry, name, code in zip(tokens, entries, is_name, is_code, strict=True)
    ]
    head = entries[-1]
    is_plural_name = len(tokens) > 1 and is_one_name and head.flags & glossary.CAPITAL
    if head.flags & glossary.PLURAL and key.endswith(head.lemma) and not is_plural_name:
        stem = next(
            n for n in range(len(head.lemma), -1, -1) if head.lower.startswith(head.lemma[:n])
        )
        written[-1] = written[-1][:stem] + head.lemma[stem:]
    return " ".join(written).replace(" 's", "'s").replace(" \u2019s", "\u2019s")
