"""The source of a plugin that has no fingerprint: what a resumed run compares, and what a cluster is sent."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from osama.arena.plugins.spec import Spec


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
