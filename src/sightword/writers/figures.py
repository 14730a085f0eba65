"""Measurements, as tables for people or as JSON Lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TextIO

from rich.cells import cell_len

from sightword.progress import printable
from sightword.visibility.features import PAPER
from sightword.writers.jsonl import json_line

Record = Mapping[str, Any]

# The sections that people are shown, and the heading of each field that they are shown.
TITLES = {
    "held_out": "On held-out pictures",
    "method": "Terms against people's nouns (± is the deviation over ten partitions)",
    "ablation": "Average precision by the ranker's features",
    "defaults": "The model with the default --top and --min-score",
    "detection": "Labelled concepts among the five likeliest",
    "gain": "Choosing a concept's name, where its second name has 10% of the uses",
    "held_out_terms": "On held-out figures, from their text",
    "held_out_norms": "On held-out words",
    "sources": "Terms a figure, by where they stand (Table 1)",
    "data_set": "The data (Table 2)",
    "visible_ranking": "Ranking visible terms (Table 3; ± is the deviation over figures)",
    "keyword_ranking": "Ranking keywords (Table 4)",
    "correlation": "Spearman's correlation between the features (Table 5)",
    "classifier": "Classifiers (Table 6)",
    "coefficients": "Coefficients of the logistic regression (Table 7; ± is over the folds)",
}
HEADINGS = {
    **dict.fromkeys(("label", "model", "method", "features", "choice"), ""),
    **dict.fromkeys(("place", "measure", "value", "feature"), ""),
    "p_at_5": "P@5",
    "r_at_5": "R@5",
    "hit_at_5": "Hit@5",
    "average_precision": "AP",
    "top_name": "Top name",
    "concept_at_5": "Concept@5",
    "terms": "Terms a picture",
    "share_right": "Right",
    "calibration_error": "Calibration error",
    "labels": "Labels",
    "concepts": "Concepts",
    "accuracy": "Accuracy",
    "gain": "Gain",
    "improved": "Better",
    "by_over_a_point": "By >1 point",
    "unchanged": "Same",
    "worse": "Worse",
    "mean_terms": "Terms",
    "mean_visible": "Visible",
    "mean_keywords": "Keywords",
    "mean_alt": "In alt text",
    "figures": "Figures",
    "auc": "AUC",
    "p_at_3": "P@3",
    "r_at_3": "R@3",
    "precision": "Precision",
    "recall": "Recall",
    "predicted": "Predicted",
    **{name: name for name in PAPER},
    "for_visible": "Visible",
    "for_keywords": "Keywords",
    "for_alt": "In alt text",
    "words": "Words",
    "r": "r",
    "mean_error": "Mean error",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def tables(records: Iterable[Record]) -> Iterator[tuple[str, Table]]:
    """A table for each section that has a title."""
    for section, group in groupby(records, lambda record: record["section"]):
        if section in TITLES:
            rows = list(group)
            fields = [
                name for name in HEADINGS if name in rows[0] and not isinstance(rows[0][name], list)
            ]
            cells = [[_cell(row, name) for name in fields] for row in rows]
            yield section, Table(TITLES[section], [HEADINGS[name] for name in fields], cells)


def _cell(record: Record, name: str) -> str:
    value = record[name]
    if not isinstance(value, float):
        return str(value).replace("_", " ")
    shown = f"{value:+.3f}" if name == "gain" else f"{value:.3f}"
    return shown + (f" ±{record[f'{name}_sd']:.3f}" if f"{name}_sd" in record else "")


def write_tables(records: Iterable[Record], stream: TextIO) -> None:
    blocks = (
        f"{table.title}\n{_aligned([table.header, *table.rows])}" for _, table in tables(records)
    )
    stream.write("\n".join(blocks))


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    columns = [[printable(cell) for cell in column] for column in zip(*rows, strict=True)]
    padded = ([cell.ljust(max(map(cell_len, column))) for cell in column] for column in columns)
    return "".join(f"  {'  '.join(row).rstrip()}\n" for row in zip(*padded, strict=True))


def write_records(records: Iterable[Record], stream: TextIO) -> None:
    stream.writelines(json_line(_rounded(record)) for record in records)


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, 4) if isinstance(value, float) else value
