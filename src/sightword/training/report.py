"""An evaluation as one self-contained page, with the paper's figures 3, 5 and 6."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from sightword.catalogue import BY_SVM, FROM_PICTURE, MOST_FREQUENT, Entry
from sightword.errors import InputError
from sightword.labels import Labels
from sightword.training.evaluation import MODEL, Evaluation, Record
from sightword.training.scoring import Ranked, last_words, scored
from sightword.vision.decoding import thumbnail
from sightword.writers import figures
from sightword.writers.html import Html, element, embedded, table, write_page

PAGE, FIGURES = "index.html", "figures.jsonl"
EXAMPLES = 12
WAYS = {FROM_PICTURE: "sightword's name choice", BY_SVM: "one-vs-one SVMs"}


def write_report(folder: Path, records: Sequence[Record], naming: Evaluation | None) -> None:
    with (folder / FIGURES).open("w", encoding="utf-8") as file:
        figures.write_records(records, file)
    if naming:
        write_page(folder / PAGE, "How well the pictures are named", _parts(naming, records))
    else:
        tables = (part for _, shown in figures.tables(records) for part in _titled(shown))
        write_page(folder / PAGE, "How well visible terms and keywords are found", tables)


def _titled(shown: figures.Table) -> tuple[Html, Html]:
    return element("h2", shown.title), table(shown.header, shown.rows)


def _parts(evaluation: Evaluation, records: Sequence[Record]) -> Iterator[Html]:
    about = f"{len(evaluation.tested):,} pictures with nouns, named from the pixels alone."
    yield element("p", " ".join([about, *evaluation.notes]))
    methods = [record for record in records if record["section"] == "method"]
    for section, shown in figures.tables(records):
        yield from _titled(shown)
        if section == "method":
            yield _curves(methods)
            yield _by_rank(methods)
    if evaluation.concepts:
        yield _gains(evaluation.concepts)
        yield _by_concept(evaluation.concepts)
    if evaluation.terms:
        yield element("h2", "Examples, from the best named to the worst")
        yield element("p", "A term is underlined if people used it.")
        yield _examples(evaluation)


def _curves(methods: Sequence[Record]) -> Html:
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    for method, marker in zip(methods, "osD^v<>P", strict=False):
        axes.errorbar(
            method["recall"],
            method["precision"],
            method["precision_sd"],
            label=method["method"],
            marker=marker,
            markersize=4,
            elinewidth=0.5,
        )
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, None), ylim=(0, None))
    return _plot(figure, "Precision against recall for each method, from 1 to 20 terms a picture")


def _by_rank(methods: Sequence[Record]) -> Html:
    rows = (
        [rank + 1, *(f"{m['precision'][rank]:.3f} / {m['recall'][rank]:.3f}" for m in methods)]
        for rank in range(len(methods[0]["precision"]))
    )
    grid = table(["Rank", *(method["method"] for method in methods)], rows)
    return element("details", element("summary", "Precision / recall at each rank"), grid)


def _gains(entries: Sequence[Entry]) -> Html:
    figure = Figure((9, 3.5), layout="constrained")
    axes = figure.subplots()
    for way, label in WAYS.items():
        gains = sorted((100 * entry.gain(way) for entry in entries), reverse=True)
        axes.stairs(gains, label=label, linewidth=1.5, baseline=None)
    axes.axhline(0, color="grey", linewidth=0.7)
    axes.set(xlabel="Concepts, by gain", ylabel="Points over the most frequent name")
    return _plot(figure, "The gain of choosing from the picture, for each concept")


def _by_concept(entries: Sequence[Entry]) -> Html:
    rows = (
        [
            entry.concept,
            entry.photos,
            ", ".join(f"{name.word} {name.share:.0%}" for name in entry.names),
            *(f"{entry.accuracy[way]:.2f}" for way in (MOST_FREQUENT, *WAYS)),
        ]
        for entry in sorted(entries, key=lambda entry: -entry.gain())
    )
    grid = table(["Concept", "Photos", "Names", "Most frequent", *WAYS.values()], rows)
    return element("details", element("summary", "Accuracy for each concept"), grid)


def _plot(figure: Figure, description: str) -> Html:
    figure.axes[0].grid(alpha=0.25)
    figure.axes[0].legend(frameon=False)
    drawing = io.BytesIO()
    with rc_context({"svg.hashsalt": "sightword"}):  # or its ids would differ at each run
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return element(
        "img", src=embedded(drawing.getvalue(), "image/svg+xml"), alt=description, class_="plot"
    )


def _examples(evaluation: Evaluation) -> Html:
    truth = evaluation.tested.rows
    order = np.argsort(-scored(evaluation.terms[MODEL], truth).average_precision, kind="stable")
    spread = order[np.unique(np.linspace(0, len(order) - 1, EXAMPLES).astype(int))]
    rows = (
        [
            _picture(truth[at]),
            ", ".join(truth[at].nouns),
            *(_marked(terms[at], truth[at]) for terms in evaluation.terms.values()),
        ]
        for at in spread
    )
    return table(["Picture", "People", *evaluation.terms], rows)


def _picture(labels: Labels) -> Html:
    try:
        source = embedded(thumbnail(labels.picture), "image/jpeg")
    except InputError:  # moved or changed since it was encoded
        return element("small", labels.picture.id)
    return element(
        "img", src=source, alt=labels.picture.id, title=labels.picture.id, class_="thumbnail"
    )


def _marked(terms: Ranked, labels: Labels) -> Html:
    wanted = last_words(labels.nouns)
    words = list(dict.fromkeys(term for term, _ in terms))[:5]
    return element(
        "div",
        *(
            element("div", word, class_="right" if word.split()[-1] in wanted else "")
            for word in words
        ),
    )
