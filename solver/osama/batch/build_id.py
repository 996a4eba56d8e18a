"""Exactly which osama-solver this is."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def build_id() -> str:
    """The version and a hash of the code and data: two installations that agree on this give the same results."""
    from importlib.metadata import version

    home = Path(__file__).parents[1]
    files = sorted((file for pattern in ("*.py", "*.npz", "*.json") for file in home.rglob(pattern)), key=Path.as_posix)
    digest = hashlib.sha256(b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files))
    return f"osama-solver {version('osama-solver')} ({digest.hexdigest()[:12]})"
