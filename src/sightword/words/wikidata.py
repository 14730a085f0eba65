"""The Wikidata item of each concept that has exactly one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wikidata:
    """`links` has for each concept its item and then its words, in lower case, joined by "|"."""

    links: dict[str, str]

    def item(self, term: str, concept: str | None) -> str | None:
        """Only for a word of the concept itself: a "xylem cell" is not the item "cell"."""
        if (link := self.links.get(concept or "")) is None:
            return None
        item, *words = link.split("|")
        word = term.lower()
        return item if word in words or word.removesuffix("s") in words else None
