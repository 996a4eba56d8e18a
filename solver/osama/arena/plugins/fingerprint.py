"""Whether a plugin has changed.

An entry is confined to a copy of its files, and a built-in is our own code. So we know all that their play depends on,
without running them, and that is their *fingerprint*. Any other plugin, like an entry that is trusted, may read
whatever it likes. Of that we know only its *sources*, which a resumed run compares and a cluster is sent.
"""

import ast
import hashlib
import json
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from osama.arena.entries.entry import tool_folders
from osama.arena.plugins.plugin import Plugin, Spec, built_in_packages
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


class Sources(NamedTuple):
    files: dict[str, bytes]  # the strategy's own source and the neighbours that it imports, by relative path
    named: list[Path]  # the files that its settings name
    digest: str  # of both

    @classmethod
    def of(cls, source: Any, spec: Spec, packed: bytes | None, settings: Mapping[str, Any]) -> "Sources":
        files = {} if packed else _files_of(source, spec)
        values = (value for value in settings.values() if isinstance(value, str | os.PathLike))
        named = [Path(value).absolute() for value in values if os.path.isfile(value)]
        code = [name.encode(errors="replace") + files[name] for name in sorted(files)]
        code.append(re.sub(rb"[0-9a-f]{32}", b"", packed or b""))  # cloudpickle gives each class a random id
        return cls(files, named, hashlib.sha256(b"\0".join([*code, *map(Path.read_bytes, named)])).hexdigest())


def own_code(source: Any, spec: Spec) -> bytes:
    """The text of the file that a loaded strategy is written in, if it has one."""
    home = _home_of(source, spec)
    return home.read_bytes() if home and home.is_file() else b""


def _files_of(source: Any, spec: Spec) -> dict[str, bytes]:
    """A loaded strategy's own file and the neighbours that it imports, sooner or later, by relative path."""
    if (home := _home_of(source, spec)) is None:
        return {}
    folder, files = home.parent, {}
    loaded = (Path(getattr(module, "__dict__", {}).get("__file__") or "") for module in [*sys.modules.values()])
    waiting = [home, *(path for path in loaded if path.parent == folder and path.suffix == ".py")]
    for path in waiting:
        if (name := path.relative_to(folder).as_posix()) not in files:
            files[name] = path.read_bytes()
            for module in _imported_by(files[name]):
                waiting += [*folder.glob(f"{module}.py"), *(folder / module).rglob("*.py")]
    return files


def _home_of(source: Any, spec: Spec) -> Path | None:
    """The file that a loaded strategy is written in."""
    home = spec.file[0] if spec.file else getattr(sys.modules.get(getattr(source, "__module__", "")), "__file__", None)
    return Path(home).resolve() if str(home).endswith(".py") else None  # type: ignore[arg-type]


def _imported_by(source: bytes) -> set[str]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names += [node.module] if node.module else [alias.name for alias in node.names]
    return {name.partition(".")[0] for name in names} - {"osama"}
