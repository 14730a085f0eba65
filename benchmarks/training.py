"""Times `fit`, `eval` and `catalogue`, encoding aside: python benchmarks/training.py TABLE

The tenfold table repeats the rows, each copy of a picture as a photo of its own.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from running import process

from sightword import read


def repeated(table, folder, times):
    folder.mkdir()
    with (folder / "rows.jsonl").open("w") as file:
        for number, picture in enumerate(list(read(table)) * times):
            copy = shutil.copy(picture.path, folder / f"{number}{Path(picture.path).suffix}")
            print(json.dumps({"image": copy.name, "caption": picture.caption}), file=file)
    return folder / "rows.jsonl"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = parser.parse_args().table
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        process("eval", table, "--no-baselines")  # fills the cache of embeddings
        for times in (1, 10):
            rows = repeated(table, scratch / str(times), times)
            for call in ["fit", "eval --no-baselines", "catalogue"] + ["eval"] * (times == 1):
                seconds, memory = process(*call.split(), rows, "-o", scratch / call)
                print(f"{call}, {times}x: {seconds:.0f} s in {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
