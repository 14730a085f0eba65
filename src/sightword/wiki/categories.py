"""Finds each term's article in Wikipedia, and the categories that cover several of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sightword.options import MIN_SCORE, WIKIPEDIA
from sightword.parallel import batched
from sightword.progress import say
from sightword.records import Tags, Term
from sightword.wiki.api import Page, Wiki, WikiError

SEVERAL, MOST_CATEGORIES = 2, 8
# So many records are looked up together. After so many failures in a row, no more are.
TOGETHER, PATIENCE = 40, 3

_PROPERTIES = {"prop": "pageprops", "ppprop": "disambiguation|wikibase_item"}
_WITH_CATEGORIES = _PROPERTIES | {
    "prop": "pageprops|categories",
    "clshow": "!hidden",
    "cllimit": "max",
}
_OF_CATEGORIES = {"prop": "categoryinfo|categories", "cllimit": "max"}
_IS_TITLE = re.compile(r"[^#<>\[\]|{}:\x00-\x1f\ud800-\udfff]{1,200}").fullmatch
# Not all of these are hidden.
_IS_MAINTENANCE = re.compile(
    r"^(?:All|Articles?|Pages|Wikipedia|Wikidata|Webarchive|CS1|Use \w+ \w+|Commons|Redirects?|"
    r"Short description|(?:Good|Featured) articles|Main topic|Living people)\b"
    r"|\bstubs?$|\b(?:needing|lacking|unsourced|cleanup|maintenance)\b|\d (?:births|deaths)$"
).search
_IS_NO_TOPIC = re.compile(r"disambiguation|set index|category redirects", re.IGNORECASE).search


class Categoriser:
    """Gives terms their `title` and records their `categories`. **It sends the terms to the wiki.**

    Args:
        contact: your e-mail address or page, which Wikimedia asks of every program's user.
        api: the address of a Wikipedia's API.
        commons_api: if given, only the categories that exist in that wiki too are kept.

    Attributes:
        failed: how many records went without, since a look-up failed.
    """

    def __init__(self, contact: str, api: str = WIKIPEDIA, commons_api: str | None = None) -> None:
        self._wikipedia = Wiki(api, contact)
        self._commons = None if commons_api is None else Wiki(commons_api, contact)
        self.failed = self._failed_in_a_row = 0

    def categorise(self, results: Iterable[Tags]) -> Iterator[Tags]:
        """Lazily and in order. Where a look-up fails, `categories` stays None."""
        for batch in batched(results, TOGETHER):
            try:
                if self._failed_in_a_row < PATIENCE:
                    batch, self._failed_in_a_row = self._categorised(batch), 0
            except WikiError as error:
                self._failed_in_a_row += 1
                say(f"A look-up of categories failed: {error}")
            self.failed += sum(tags.categories is None and not tags.error for tags in batch)
            yield from batch

    def _categorised(self, batch: Sequence[Tags]) -> list[Tags]:
        pages = self._articles({_key(term) for tags in batch for term in tags.terms})
        shared = [
            _shared(pages[_key(term)] for term in tags.terms if term.score >= MIN_SCORE)
            for tags in batch
        ]
        names = self._usable({name for own in shared for name in own})

        def titled(term: Term) -> Term:
            return replace(term, title=page["title"]) if (page := pages[_key(term)]) else term

        return [
            tags
            if tags.error
            else replace(
                tags,
                terms=list(map(titled, tags.terms)),
                categories=list(dict.fromkeys(filter(None, map(names.get, own))))[:MOST_CATEGORIES],
            )
            for tags, own in zip(batch, shared, strict=True)
        ]

    def _articles(self, keys: set[tuple[str, str]]) -> dict[tuple[str, str], Page | None]:
        """A word's own page may be of another sense, or a list of senses. The item tells which."""
        wiki = self._wikipedia
        own = wiki.pages(sorted(word for word, _ in keys if _IS_TITLE(word)), **_WITH_CATEGORIES)
        found, elsewhere = {}, {}
        for word, item in sorted(keys):
            page = own.get(word)
            is_topic = page and _is_topic(page)
            is_right = is_topic and (not item or _item(page) in (None, item))
            found[word, item] = page if is_right else None
            if page and item and not is_right:
                senses = f"{word} (disambiguation)" if is_topic else page["title"]
                for sense in wiki.linked_from(senses, **_PROPERTIES):
                    if _item(sense) == item:
                        elsewhere[word, item] = sense["title"]
        pages = wiki.pages(elsewhere.values(), **_WITH_CATEGORIES)
        return found | {key: pages[title] for key, title in elsewhere.items()}

    def _usable(self, names: set[str]) -> dict[str, str]:
        """Each category by its name where it is to be used."""
        if not self._commons:
            return {name: name for name in names}
        pages = self._commons.pages(
            (f"Category:{name}" for name in sorted(names)), **_OF_CATEGORIES
        )
        return {
            _bare(title): _bare(page["title"])
            for title, page in pages.items()
            if page
            and page.get("ns") == 14
            and not page.get("categoryinfo", {}).get("hidden")
            and not any(map(_IS_NO_TOPIC, page["categories"]))
        }


def _key(term: Term) -> tuple[str, str]:
    return unicodedata.normalize("NFC", term.term), term.wikidata or ""


def _item(page: Page | None) -> str | None:
    return (page or {}).get("pageprops", {}).get("wikibase_item")


def _is_topic(page: Page) -> bool:
    is_list = "disambiguation" in page.get("pageprops", ()) or any(
        map(_IS_NO_TOPIC, page["categories"])
    )
    return page.get("ns") == 0 and not is_list


def _bare(title: str) -> str:
    return title.partition(":")[2]


def _shared(pages: Iterable[Page | None]) -> list[str]:
    """Those that cover the most come first. Two words for one article count once."""
    distinct = {page["title"]: page["categories"] for page in pages if page}
    counts = Counter(_bare(title) for own in distinct.values() for title in dict.fromkeys(own))
    return [name for name, n in counts.most_common() if n >= SEVERAL and not _IS_MAINTENANCE(name)]
