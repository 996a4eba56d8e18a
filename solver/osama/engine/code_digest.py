"""A hash of all that Numba would compile into a function: its code, and the values of the names that it uses."""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names} - {"__main__"}


def code_digest(*values: Any) -> str:
    """A hash that changes with these functions or values, or with any that they use, and with nothing else."""
    digest = hashlib.sha256()
    for part in _parts(values, (), set()):
        digest.update(part.encode(errors="replace") + b"\0" if isinstance(part, str) else part)
    return digest.hexdigest()


def _parts(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[str | bytes]:
    """`names` are those of the code that uses the value, which may be attributes of it."""
    if isinstance(value, int | float | str | bytes | None):
        yield repr(value)
    elif isinstance(value, tuple | list):
        yield f"{getattr(value, '_fields', '')}{len(value)}"
        for item in value:
            yield from _parts(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}", value.tobytes())
    elif isinstance(value, CodeType):
        yield from (value.co_code, repr(value.co_names), repr(value.co_varnames))
        yield from _parts(value.co_consts, names, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value) and (value, names) not in seen:
            seen.add((value, names))
            yield from _parts([getattr(value, name) for name in names if hasattr(value, name)], names, seen)
    elif isinstance(value, type):
        members = [(each.name, each.value) for each in value] if issubclass(value, Enum) else None
        yield f"{value.__qualname__}{members}{getattr(value, '_fields', '')}{getattr(value, '_field_defaults', '')}"
    elif isinstance(function := getattr(value, "__wrapped__", value), FunctionType):
        yield f"{function.__module__}.{function.__qualname__}"
        if function not in seen and not _is_library(sys.modules.get(function.__module__)):
            seen.add(function)
            yield from _function_parts(function, seen)
    elif function is not value:
        yield from _parts(function, names, seen)
    else:
        try:
            yield pickle.dumps(value)
        except Exception:  # so Numba cannot freeze it either
            yield type(value).__qualname__


def _function_parts(function: FunctionType, seen: set[Any]) -> Iterator[str | bytes]:
    names = tuple(dict.fromkeys(names_in(function.__code__)))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _parts([function.__code__, function.__defaults__, used, cells], names, seen)


def names_in(code: CodeType) -> Iterator[str]:
    """The globals, attributes and imports that some code names, with those of the functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _is_library(module: ModuleType | None) -> bool:
    """Is it Python's or Numba's? A user's own file may have such a name, but is not installed."""
    if module is None or module.__name__.partition(".")[0] not in _LIBRARIES:
        return False
    file = getattr(module, "__file__", None)
    return file is None or file.startswith((sys.prefix, sys.base_prefix)) or "-packages" in file
