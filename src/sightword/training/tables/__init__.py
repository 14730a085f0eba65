"""Word lists that correct and extend WordNet. Each file says what it is for."""

from pathlib import Path


def rows(name: str, separator: str | None = None) -> list[list[str]]:
    """The cells of each line of a table, without comments and empty lines."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    kept = (line for line in lines if line.strip() and not line.startswith("#"))
    return [[cell.strip() for cell in line.split(separator) if cell.strip()] for line in kept]


def words(name: str) -> set[str]:
    """Every entry of a comma-separated list."""
    return {word for row in rows(name, ",") for word in row}
