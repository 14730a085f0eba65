"""Scores searching by look: python benchmarks/search.py DATA"""

import statistics
import sys
import tempfile
from pathlib import Path

from sightword import Library, read

SETS = ("objects-dev", "flickr8k-dev", "coco-dev")
ABSENT = """xqzvw|asdfgh jkl|blorptang|quantum chromodynamics|mortgage refinancing|Mondlandung|\
Eiffelturm bei Nacht|ornithorynque|volcán en erupción|長城|a submarine under the ice|\
an astronaut riding a camel|Dinosaurierskelett|hieroglyphs on a tomb wall|Röntgenbild|\
aurora borealis over a fjord|kangourou|Tintenfisch|tax return form|Stonehenge""".split("|")  # noqa: SIM905

with tempfile.TemporaryDirectory() as folder, Library(Path(folder) / "library") as library:
    tables = [list(read(Path(sys.argv[1]).resolve() / f"photos/{name}.jsonl")) for name in SETS]
    library.index(*(picture.path for table in tables for picture in table))
    found = [(p.path, list(library.find(p.captions[0], by_look=True).paths())) for p in tables[1]]
    print(
        f"Of {len(found)} captions among {len(library):,} photos, "
        f"{statistics.mean(own in paths for own, paths in found):.0%} find their own, with a "
        f"median of {statistics.median(len(paths) for _, paths in found)} matches"
    )
    strays = [len(library.find(query, by_look=True)) for query in ABSENT]
    print(f"Of {len(ABSENT)} absent things, {sum(map(bool, strays))} get {sum(strays)} matches")
