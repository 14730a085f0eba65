"""The concreteness of words and phrases, for users."""

import os

from sightword.errors import InputError
from sightword.model import Model
from sightword.records import Rating
from sightword.words.wordlist import MAX_TERM_LENGTH


class Rater:
    """Rates words from 1 ("belief") to 5 ("apple").

    Args:
        model: a model folder, such as one from `fit --norms`, in place of the shipped model.
    """

    def __init__(self, model: str | os.PathLike[str] | None = None) -> None:
        loaded = Model(model)
        self._concreteness, self._glossary = loaded.concreteness, loaded.glossary

    def rate(self, word: str) -> Rating:
        """If there is no English word in `word`, the result's `error` says so."""
        try:
            return Rating(word, *self._value(word))
        except InputError as error:
            return Rating(word[:MAX_TERM_LENGTH], error=str(error))

    def _value(self, word: str) -> tuple[float, str]:
        if len(word) > MAX_TERM_LENGTH:
            raise InputError(f"over the limit of {MAX_TERM_LENGTH} characters for a phrase")
        if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in word):
            raise InputError("the text is not UTF-8")
        if (found := self._concreteness(word, self._glossary)) is None:
            raise InputError("there is no English word in it")
        return round(found[0], 2), "rated" if found[1] else "predicted"
