"""A function or class from the caller's own process, packed as it is now for another process to play.

Pickle would send only its name, and the other side would import its module afresh, without the caller's changes.
So its module, and every other that is the user's own, travel by value. Installed libraries go by name.
"""

import functools
import importlib
import io
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from osama.engine.code_digest import names_in

_CACHED_FUNCTION = type(functools.cache(print))
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def pack(strategy: Callable[..., Any]) -> bytes:
    """Raises TypeError or pickle.PicklingError if the strategy holds what cannot travel."""
    modules = _own_modules(strategy)
    with _by_value(modules):
        try:
            return _Packer(modules, {}).pack(strategy)
        except (TypeError, pickle.PicklingError):
            return _Packer(modules, _unpackable(modules)).pack(strategy)


def unpack(packed: bytes) -> Any:
    unpacker = _Unpacker(io.BytesIO(packed))
    strategy = unpacker.load()
    while (module := unpacker.load()) is not None:
        sys.modules[module.__name__] = module
    return strategy


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, modules: dict[str, ModuleType], by_name: dict[int, tuple[str, str]]) -> None:
        self._packed = io.BytesIO()
        super().__init__(self._packed)
        self._modules, self._by_name = modules, by_name
        self._imported: list[str] = []  # inside functions, when they run

    def pack(self, strategy: Any) -> bytes:
        self.dump(strategy)
        for name in self._imported:
            self.dump(self._modules[name])
        self.dump(None)
        return self._packed.getvalue()

    def persistent_id(self, value: Any) -> tuple[str, str] | None:
        return self._by_name.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        if type(value) is _CACHED_FUNCTION and value.__module__ in self._modules:
            return _cached, (value.__wrapped__, value.cache_parameters())
        if type(value) is FunctionType and value.__module__ in (*self._modules, "__main__"):
            late = (name for name in names_in(value.__code__) if name not in value.__globals__)
            self._imported += [name for name in late if name in self._modules and name not in self._imported]
        return super().reducer_override(value)


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, key: tuple[str, str]) -> Any:
        return getattr(importlib.import_module(key[0]), key[1])


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _own_modules(strategy: Any) -> dict[str, ModuleType]:
    home = getattr(getattr(strategy, "func", strategy), "__module__", None)
    return {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name != "__main__"
        and name.partition(".")[0] != "osama"
        and (file := vars(module).get("__file__") or "").endswith(".py")
        and (name == home or not (file.startswith(_STANDARD_LIBRARY) or "-packages" in file))
    }


def _unpackable(modules: dict[str, ModuleType]) -> dict[int, tuple[str, str]]:
    """Globals such as open files and locks. The other side gets its own, by importing their module."""
    found: dict[int, tuple[str, str]] = {}
    for module_name, module in modules.items():
        for name, value in vars(module).items():
            if not isinstance(value, ModuleType | FunctionType | type) and not name.startswith("__"):
                try:
                    _Packer(modules, found).pack(value)
                except Exception:
                    if not hasattr(value, "__wrapped__"):
                        found[id(value)] = module_name, name
    return found


@contextmanager
def _by_value(modules: dict[str, ModuleType]) -> Iterator[None]:
    added = [module for name, module in modules.items() if name not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
