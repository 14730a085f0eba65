"""The optional dependencies, and the error for one that is missing."""

from importlib.util import find_spec

from sightword.errors import UsageError

_MODULES = {
    "data": ("pyarrow",),
    "pdf": ("pypdfium2",),
    "ray": ("ray",),
    "torch": ("torch", "transformers"),
    "train": ("sklearn", "scipy", "matplotlib"),
    "web": ("fastapi", "jinja2", "uvicorn", "python_multipart"),
}


def has(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def lack(extra: str, use: str) -> str:
    return f"{use} needs the extra '{extra}': in sightword's folder, pip install '.[{extra}]'"


def require(extra: str, use: str) -> None:
    if not has(extra):
        raise UsageError(lack(extra, use))
