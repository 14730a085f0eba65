"""Lets the pixels confirm or doubt the terms of a text."""

import numpy as np

from sightword.arrays import Ints, sigmoid
from sightword.fusion.likeness import Checked
from sightword.visibility.findings import Findings
from sightword.visibility.scoring import VISIBLE, Scorer
from sightword.visibility.selection import CONTENDING


def revise(findings: Findings, checked: Checked, scorer: Scorer) -> None:
    """A term that could not be checked keeps its scores."""
    terms = checked.terms
    logits = checked.logits(scorer, findings.features["denied"][terms])
    # What one panel lacks may be in the next.
    is_partial = np.array([record.has_more_images for record in findings.proposals.records])
    is_kept = is_partial[findings.proposals.record[terms], None] & (logits < findings.logits[terms])
    findings.logits[terms] = np.where(is_kept, findings.logits[terms], logits)
    findings.is_confirmed[terms] = checked.is_confirmed & (
        sigmoid(logits[:, VISIBLE]) >= CONTENDING
    )


def confirmed_shares(findings: Findings, checked: Checked) -> list[float | None]:
    """For each record, the share of its caption's noun phrases that the pixels confirm."""
    proposals = findings.proposals
    is_counted = findings.features["head in caption"][checked.terms] > 0
    # One vote a phrase: it is confirmed if any of the terms that end it is.
    ends: Ints = proposals.end[proposals.first[checked.terms[is_counted]]]
    phrases, phrase = np.unique(ends, return_inverse=True)
    is_confirmed = np.bincount(phrase, checked.is_confirmed[is_counted], len(phrases)) > 0
    owners = proposals.owner[proposals.passages.text[phrases - 1]]
    totals, hits = (
        np.bincount(owners, w, len(proposals.records)).tolist() for w in (None, is_confirmed)
    )
    return [
        round(hit / total, 4) if total else None for hit, total in zip(hits, totals, strict=True)
    ]
