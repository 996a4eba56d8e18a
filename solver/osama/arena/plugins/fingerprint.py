"""All that a plugin's play depends on, for the plugins of which we can know that without running them.

An entry is confined to a copy of its files, and a built-in is our own code. Any other plugin, like an entry that is
trusted, may read whatever it likes, so it has no fingerprint.
"""

import hashlib
import json
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from osama.arena.entries.entry import tool_folders
from osama.arena.plugins.plugin import Plugin, built_in_packages
from osama.batch.build_id import build_id


class Fingerprint(NamedTuple):
    """Two plugins with the same one play the same games."""

    own: str  # a hash of its files and parameters
    installation: str  # a hash of our code, and of the versions of Python and the libraries
    memory: float | None = None  # that it may use
    tools: str = ""  # a hash of the names of the programs that it can run


def fingerprint(plugin: Plugin) -> Fingerprint | None:
    entry = plugin.entry
    if entry and not entry.confinement.trust:
        return Fingerprint(own_digest(plugin), installation(), entry.confinement.memory, _tools())
    return Fingerprint(own_digest(plugin), installation()) if plugin.is_built_in else None


def own_digest(plugin: Plugin) -> str:
    """Of an entry or a built-in."""
    spec, entry = plugin.spec, plugin.entry
    if entry:
        files = [entry.home, *(bundle.digest for bundle in entry.bundles)]
    else:
        files = [spec.target, *map(digest_of, plugin.named_files())]
    return hashed([files, spec.settings, spec.copy])


def installation() -> str:
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    libraries = sorted(name for folder in folders for name in os.listdir(folder) if name.endswith("-info"))
    return hashed([build_id(), _code_of_built_ins(), sys.version, libraries])


def hashed(value: Any) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def digest_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]


def _tools() -> str:
    return hashed([sorted(os.listdir(folder)) for folder in tool_folders() if os.path.isdir(folder)])


@cache
def _code_of_built_ins() -> list[str]:
    packages = filter(None, map(find_spec, built_in_packages()))
    folders = [Path(folder) for package in packages for folder in package.submodule_search_locations or ()]
    return sorted(digest_of(file) for folder in folders for file in folder.rglob("*.py"))
