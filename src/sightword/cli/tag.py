import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from sightword.cli.labelled import ModelFolder
from sightword.cli.output import FormatOption, OutputOption
from sightword.cli.wiki import Api, CommonsApi, Contact, say_failures
from sightword.options import ERRORS_SHOWN, MIN_SCORE, TOP, WIKIPEDIA, People, Use, check_options

if TYPE_CHECKING:
    from sightword.progress import Bar
    from sightword.records import Tags


def tag(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="Pictures, folders, tables (JSON Lines, CSV, TSV, COCO captions), "
            "or articles (JATS, TEI, PDF, PMC and eLife packages).",
        ),
    ],
    use: Annotated[
        Use, typer.Option(help="The evidence to use; auto takes what each record has.")
    ] = "auto",
    top: Annotated[int, typer.Option(metavar="N", help="The most terms for a picture.")] = TOP,
    min_score: Annotated[
        float, typer.Option(metavar="P", help="The least score of a term, from 0 to 1.")
    ] = MIN_SCORE,
    people: Annotated[
        People, typer.Option(help="'neutral' uses no gendered word for a person.")
    ] = "any",
    vocabulary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Give only these terms, one a line.")
    ] = None,
    model: ModelFolder = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give each term's concepts, rival names and scores.")
    ] = False,
    contact: Contact = None,
    api: Api = WIKIPEDIA,
    commons_api: CommonsApi = None,
    output_format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Say what pictures show, from their pixels and the text around them.

    Example: sightword tag holiday/ --top 5 -o holiday.csv

    Exit status 0: all done. 1: some records have an error, the rest are done. 2: nothing done.
    """
    from sightword import progress
    from sightword.cli import output as out
    from sightword.readers import read
    from sightword.writers import WRITERS

    check_options(top, min_score, use, people)
    skipped: Counter[str] = Counter()
    pictures = read(*inputs, skipped=skipped, images=use != "text")
    if output:
        out.check_destination(output, [*inputs, *filter(None, [vocabulary])])
    output_format = out.choose_format(output_format, output)

    from sightword.tagger import Tagger

    tagger = Tagger(
        model,
        top=top,
        min_score=min_score,
        use=use,
        people=people,
        vocabulary=vocabulary,
        explain=explain,
    )
    results, categoriser = tagger.tag_all(pictures), None
    if contact:
        from sightword.wiki.categories import Categoriser

        categoriser = Categoriser(contact, api, commons_api)
        results = categoriser.categorise(results)
    out.prepare_stdout()
    with progress.bar("Tagging", "records") as bar, out.opened(output) as stream:
        if bar.is_drawn:
            _count_in_background(inputs, bar)
        tally = _Tally(bar, stream)
        WRITERS[output_format](tally.watch(results), stream, explain)
        stream.flush()

    out.say_skipped(skipped)
    if not tally.records:
        progress.say("No pictures or figures were found.")
    if use == "text" and tally.without_text:
        progress.say(
            f"Records without a caption or context, and so without terms: {tally.without_text:,}"
        )
    if tally.errors:
        progress.say(f"{tally.errors:,} of {tally.records:,} records have an error.")
    if say_failures(categoriser) or tally.errors:
        raise typer.Exit(1)


class _Tally:
    def __init__(self, bar: "Bar", stream: TextIO) -> None:
        self.records = self.errors = self.without_text = 0
        self._bar = bar
        self._stream = stream
        self._repeat_errors = not stream.isatty()
        self._is_awaited = (
            not stream.seekable() or stream.isatty()
        )  # a pipe or a person, not a file

    def watch(self, results: Iterable["Tags"]) -> Iterator["Tags"]:
        from sightword.progress import say

        for tags in results:
            self.records += 1
            self.errors += bool(tags.error)
            self.without_text += not (tags.error or tags.caption or tags.context or tags.terms)
            if tags.error and self._repeat_errors and self.errors <= ERRORS_SHOWN:
                say(tags.error)
            self._bar.advance()
            yield tags
            if self._is_awaited:
                self._stream.flush()


def _count_in_background(inputs: list[str], bar: "Bar") -> None:
    """The bar needs a total for the time left, but the first results should not wait for it."""
    from sightword.readers import read

    if not any(Path(path).is_fifo() for path in inputs):  # a pipe can be read only once
        pictures = read(*inputs, images=False)
        threading.Thread(
            target=lambda: bar.set_total(sum(1 for _ in pictures)), daemon=True
        ).start()
