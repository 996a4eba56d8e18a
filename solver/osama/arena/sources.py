"""The files that a strategy is made of: what a resumed run must find unchanged, and a cluster must be sent."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from osama.arena.loading import Spec


def files_of(source: Any, spec: Spec) -> dict[str, bytes]:
    """A loaded strategy's own file and the neighbours that it imports, sooner or later, by relative path."""
    home = spec.file[0] if spec.file else getattr(sys.modules.get(getattr(source, "__module__", "")), "__file__", None)
    if home is None or not str(home).endswith(".py"):
        return {}
    folder, files = Path(home).resolve().parent, {}
    loaded = (Path(getattr(module, "__dict__", {}).get("__file__") or "") for module in [*sys.modules.values()])
    waiting = [Path(home).resolve(), *(path for path in loaded if path.parent == folder and path.suffix == ".py")]
    for path in waiting:
        if (name := path.relative_to(folder).as_posix()) not in files:
            files[name] = path.read_bytes()
            for module in _imported_by(files[name]):
                waiting += [*folder.glob(f"{module}.py"), *(folder / module).rglob("*.py")]
    return files


def digest_of(files: dict[str, bytes], pickled: bytes, settings: Mapping[str, Any]) -> str:
    """A hash of a strategy's code, and of any file that one of its settings names."""
    named = [
        Path(value).read_bytes() for value in settings.values() if isinstance(value, str) and os.path.isfile(value)
    ]
    pickled = re.sub(rb"[0-9a-f]{32}", b"", pickled)  # cloudpickle gives each class a random id
    parts = [*(name.encode(errors="replace") + files[name] for name in sorted(files)), pickled, *named]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _imported_by(source: bytes) -> set[str]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names += [node.module] if node.module else [alias.name for alias in node.names]
    return {name.partition(".")[0] for name in names} - {"osama"}
