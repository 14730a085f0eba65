"""Takes gender out of a text's words for people, as naming does out of its own."""

from dataclasses import replace

from sightword.records import Term
from sightword.words.lexicon import Lexicon


def without_gender(term: Term, lexicon: Lexicon) -> Term:
    """ "Young woman" becomes "person", and "woman driver" "driver". A name stays as it is."""
    *modifiers, head = term.term.split() or [""]
    if neutral := lexicon.neutral.get(head):
        return replace(term, term=neutral, concept=lexicon.concepts[lexicon.sense(neutral)])
    is_gendered = any(word in lexicon.neutral or word in ("male", "female") for word in modifiers)
    return replace(term, term=head) if is_gendered else term
