"""The inputs and the output of `tag`, checked before any work is done."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sightword import readers, storage
from sightword.bulk.inputs import shards_among
from sightword.cli.output import check_destination, choose_format
from sightword.errors import UsageError
from sightword.options import Format


class Where:
    """`shards` is empty unless the output is a folder. `used` are other files that are read."""

    def __init__(
        self, inputs: Sequence[str], output: str | None, asked: Format | None, used: Sequence[Path]
    ) -> None:
        self.paths, self.output = readers.existing(inputs), output
        self.skipped: Counter[str] = Counter()
        self.shards: list[tuple[str, str]] = []
        name = None if output is None else Path(storage.public(output))
        if output and name and _may_be_folder(output, name):
            skipped: Counter[str] = Counter()
            self.shards = shards_among(self.paths, skipped, output.endswith(("/", os.sep)))
            self.skipped.update(skipped if self.shards else ())
        if output and storage.is_url(output):
            storage.check(output)
            self._refuse_if(storage.public(output) in map(storage.public, self.paths))
        elif name and self.shards:
            folders = (path for path in self.paths if not storage.is_url(path))
            self._refuse_if(name.is_dir() and any(map(name.samefile, folders)))
        elif name:
            check_destination(name, [*self.paths, *used])
        self.format = choose_format(asked, Path() if self.shards else name)

    def _refuse_if(self, is_input: bool) -> None:
        if is_input:
            shown = storage.public(str(self.output))
            raise UsageError(f"{shown} is an input, and cannot be the output too")


def _may_be_folder(output: str, name: Path) -> bool:
    if name.exists():  # perhaps a device, such as /dev/stdout
        return name.is_dir()
    return output.endswith(("/", os.sep)) or not name.suffix
