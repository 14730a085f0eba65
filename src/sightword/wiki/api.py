"""Asks a MediaWiki about pages: in batches, patiently, and once only for each."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request, urlopen

from sightword import __version__
from sightword.errors import SightwordError, UsageError
from sightword.files import cache_folder
from sightword.progress import say

# Titles in one request, and their length in its address.
MOST_TITLES, MOST_CHARACTERS = 50, 6000
ATTEMPTS, LONGEST_WAIT, TIMEOUT = 5, 300, 30
MOST_BYTES, MOST_CONTINUATIONS = 50_000_000, 200
FRESH_SECONDS = 30 * 24 * 3600

Page = dict[str, Any]


class WikiError(SightwordError):
    """A look-up failed. The records go on without its answer."""


class Wiki:
    def __init__(self, address: str, contact: str) -> None:
        try:
            parts = urlsplit(address)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or not address.isascii():
            raise UsageError(
                f"{address!r} is not the address of an API, such as https://.../api.php"
            )
        if not any(mark in contact for mark in "@:/") or not contact.isprintable():
            raise UsageError("the contact must be your e-mail address, or a page about you")
        self._address = address
        self._agent = f"sightword/{__version__} ({quote(contact, safe=' @:/+;,=?#%')})"

    def pages(self, titles: Iterable[str], **asked: str) -> dict[str, Page | None]:
        """For each title the page that it leads to, or None."""
        found = {title: self._cached(title, asked) for title in dict.fromkeys(titles)}
        for batch in _batches(title for title, known in found.items() if known is None):
            moves, pages = self._query({"titles": "|".join(batch), **asked})
            answers = {title: [pages.get(_followed(title, moves))] for title in batch}
            self._remember(answers, asked)
            found |= answers
        return {title: known[0] if known else None for title, known in found.items()}

    def linked_from(self, title: str, **asked: str) -> list[Page]:
        """The articles that a page links to."""
        asked |= {"generator": "links", "gplnamespace": "0", "gpllimit": "max"}
        if (known := self._cached(title, asked)) is None:
            known = list(self._query({"titles": title, **asked})[1].values())
            self._remember({title: known}, asked)
        return known

    def _query(self, asked: Mapping[str, str]) -> tuple[dict[str, str], dict[str, Page]]:
        """Where titles lead, and the pages that exist. A page's lists may come in parts."""
        moves: dict[str, str] = {}
        pages: dict[str, Page] = {}
        going_on: dict[str, str] = {}
        for _ in range(MOST_CONTINUATIONS):
            reply = self._reply({**asked, **going_on})
            try:
                query = reply.get("query", {}) if "batchcomplete" in reply else reply["query"]
                for move in (*query.get("normalized", ()), *query.get("redirects", ())):
                    moves[move["from"]] = move["to"]
                for part in query.get("pages", ()):
                    if "missing" not in part and "invalid" not in part and "special" not in part:
                        page = pages.setdefault(part["title"], {"categories": []})
                        page["categories"] += [c["title"] for c in part.pop("categories", ())]
                        page |= part
                if not (going_on := dict(reply.get("continue", {}))):
                    return moves, pages
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                raise WikiError(f"{self._address} does not answer as MediaWiki does") from error
        raise WikiError(f"{self._address} never ends its answer")

    def _reply(self, asked: Mapping[str, str]) -> dict[str, Any]:
        fixed = {
            "action": "query",
            "format": "json",
            "formatversion": 2,
            "redirects": 1,
            "maxlag": 5,
        }
        address = self._address + "&?"["?" not in self._address] + urlencode({**fixed, **asked})
        for attempt in range(1, ATTEMPTS + 1):
            reply, retry_after = self._fetch(Request(address, headers={"User-Agent": self._agent}))
            if "error" not in reply:
                return reply
            code = (
                reply["error"].get("code") if isinstance(reply["error"], dict) else reply["error"]
            )
            wait = _seconds(retry_after, otherwise=2.0**attempt)
            if code not in ("maxlag", "ratelimited", 429, 502, 503, 504) or wait > LONGEST_WAIT:
                break
            if attempt < ATTEMPTS:
                say(f"{self._address} is busy; waiting {wait:.0f} s")
                time.sleep(wait)
        raise WikiError(f"{self._address} answered with the error {str(code)[:80]}")

    def _fetch(self, request: Request) -> tuple[dict[str, Any], str | None]:
        """A wiki that is lagging says so with the status 200."""
        try:
            with urlopen(request, timeout=TIMEOUT) as response:
                return dict(json.loads(response.read(MOST_BYTES))), response.headers["Retry-After"]
        except HTTPError as error:
            with error:
                return {"error": error.code}, error.headers["Retry-After"]
        except (OSError, HTTPException) as error:
            raise WikiError(
                f"cannot reach {self._address}: {getattr(error, 'reason', error)}"
            ) from error
        except (ValueError, TypeError, RecursionError) as error:
            raise WikiError(f"{self._address} does not answer as MediaWiki does") from error

    def _key(self, title: str, asked: Mapping[str, str]) -> str:
        return json.dumps([self._address, asked, title])

    def _cached(self, title: str, asked: Mapping[str, str]) -> list[Any] | None:
        with suppress(sqlite3.Error):  # without the cache it is only slower
            query = "SELECT answer FROM answers WHERE question = ? AND time > ?"
            fresh = time.time() - FRESH_SECONDS
            if row := self._cache.execute(query, (self._key(title, asked), fresh)).fetchone():
                return json.loads(row[0])
        return None

    def _remember(self, answers: Mapping[str, list[Any]], asked: Mapping[str, str]) -> None:
        rows = [
            (self._key(title, asked), json.dumps(a), time.time()) for title, a in answers.items()
        ]
        with suppress(sqlite3.Error), self._cache as db:
            db.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    @cached_property
    def _cache(self) -> sqlite3.Connection:
        db = sqlite3.connect(cache_folder("wiki") / "answers.sqlite", check_same_thread=False)
        db.execute("CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer, time)")
        return db


def _batches(titles: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for title in titles:
        if len(batch) == MOST_TITLES or len(quote("|".join([*batch, title]))) > MOST_CHARACTERS:
            yield batch
            batch = []
        batch.append(title)
    if batch:
        yield batch


def _followed(title: str, moves: Mapping[str, str]) -> str:
    for _ in moves:  # redirects may form a loop
        title = moves.get(title, title)
    return title


def _seconds(retry_after: str | None, otherwise: float) -> float:
    """It is a number of seconds, or a date."""
    if retry_after and retry_after.strip().isdecimal():
        return int(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after or "").timestamp() - time.time(), 0)
    except ValueError:
        return otherwise
