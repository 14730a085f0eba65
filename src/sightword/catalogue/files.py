"""A catalogue as CSV, and as a page that can be searched (the paper's figure 4)."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sightword.catalogue import FROM_PICTURE, MOST_FREQUENT, Entry
from sightword.errors import InputError
from sightword.parallel import cores, map_in_order
from sightword.records import Picture
from sightword.vision.decoding import thumbnail
from sightword.writers.csv import BETWEEN, as_text
from sightword.writers.html import Html, element, write_page

TABLE, PAGE, PICTURES = "catalogue.csv", "index.html", "thumbnails"
PATTERNS = (TABLE, PAGE, PICTURES, f"{PICTURES}/example-*.jpg")


def write_catalogue(folder: Path, entries: Sequence[Entry], pictures: Sequence[Picture]) -> None:
    """The entries' examples are positions in `pictures`."""
    with (folder / TABLE).open(
        "w", encoding="utf-8", errors="backslashreplace", newline=""
    ) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            ["concept", "names", "shares", MOST_FREQUENT, FROM_PICTURE, "photos", "examples"]
        )
        writer.writerows(map(as_text, _cells(entry, pictures)) for entry in entries)
    write_page(
        folder / PAGE, "Names by concept", _parts(entries, _thumbnails(folder, entries, pictures))
    )


def _cells(entry: Entry, pictures: Sequence[Picture]) -> list[str]:
    examples = [" | ".join(str(pictures[at].id) for at in name.examples) for name in entry.names]
    return [
        entry.concept,
        BETWEEN.join(name.word for name in entry.names),
        BETWEEN.join(f"{name.share:.2f}" for name in entry.names),
        *(f"{entry.accuracy[way]:.2f}" for way in (MOST_FREQUENT, FROM_PICTURE)),
        str(entry.photos or ""),
        BETWEEN.join(examples) if any(examples) else "",
    ]


def _thumbnails(
    folder: Path, entries: Sequence[Entry], pictures: Sequence[Picture]
) -> dict[int, Html]:
    def written(at: int) -> tuple[int, Html]:
        picture, name = pictures[at], f"{PICTURES}/example-{at}.jpg"
        try:
            content = thumbnail(picture)
        except InputError:  # moved or changed since it was encoded
            return at, element("small", picture.id)
        (folder / PICTURES).mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
        about = (picture.captions or [str(picture.id)])[0]
        return at, element(
            "img", src=name, alt=about, title=about, loading="lazy", class_="thumbnail"
        )

    wanted = {at for entry in entries for name in entry.names for at in name.examples}
    return dict(map_in_order(written, sorted(wanted), cores()))


def _parts(entries: Sequence[Entry], thumbnails: Mapping[int, Html]) -> Iterator[Html]:
    with_choice = sum(entry.has_choice for entry in entries)
    yield element(
        "p",
        f"{len(entries):,} concepts, of which {with_choice:,} have a second name "
        "with at least 10% of the uses. Each says how often the most frequent name is the one "
        "used, and how often the name chosen from the picture is.",
    )
    search = element("label", "Concept or name", element("input", type="search"))
    yield element("p", search, element("output", class_="faint"))
    for entry in entries:
        word = entry.concept.rsplit(".", 2)[0].replace("_", " ")
        names = (
            element(
                "div",
                element("div", element("b", name.word), f" {name.share:.0%}"),
                element("div", *(thumbnails[at] for at in name.examples)),
                class_="name",
            )
            for name in entry.names
        )
        about = (
            (f"{entry.photos:,} photos. " if entry.photos else "")
            + f"Most frequent name {entry.accuracy[MOST_FREQUENT]:.0%}, "
            f"from the picture {entry.accuracy[FROM_PICTURE]:.0%}."
        )
        words = " ".join([entry.concept.replace("_", " "), *(name.word for name in entry.names)])
        yield element(
            "section",
            element("h3", f"{word} ", element("small", entry.concept)),
            element("p", about, class_="faint"),
            *names,
            class_="entry",
            **{"data-words": words},
        )
