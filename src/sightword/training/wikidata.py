"""Joins Open English WordNet's links to Wikidata with the synsets of WordNet 3.0."""

from collections import Counter
from collections.abc import Iterable

from sightword.training.wordnet import WordNet
from sightword.words.wikidata import Wikidata

# The interlingual index numbers the nouns of WordNet 3.0 in their order, from this.
FIRST_NOUN = 35_545


def build_wikidata(wordnet: WordNet, lines: Iterable[str]) -> Wikidata:
    """`lines` have the columns synset, ili, lexfile, wikidata and members."""
    synsets = list(wordnet.by_offset.values())
    links = {}
    for _, index, _, item, members in (line.split("\t") for line in lines):
        at = int(index[1:]) - FIRST_NOUN if index[1:].isdigit() else -1
        if 0 <= at < len(synsets) and item[1:].isdigit():
            words = list(dict.fromkeys(lemma.lower() for lemma in synsets[at].lemmas))
            if set(words) & set(members.lower().split("|")):
                links[synsets[at].id] = [item, *words]
    # An item that two concepts claim is wrong for one of them.
    claims = Counter(item for item, *_ in links.values())
    return Wikidata({name: "|".join(own) for name, own in links.items() if claims[own[0]] == 1})
