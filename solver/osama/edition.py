"""Exactly which osama-solver this is."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def edition() -> str:
    """The version and a hash of the code and data: two installations that agree on this give the same results."""
    from importlib.metadata import version

    return f"osama-solver {version('osama-solver')} ({_digest('*.py', '*.npy', '*.json')[:12]})"


def _digest(*patterns: str) -> str:
    home = Path(__file__).parent
    files = sorted((file for pattern in patterns for file in home.rglob(pattern)), key=Path.as_posix)
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r\n", b"\n") for file in files)).hexdigest()
