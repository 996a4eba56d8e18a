"""Find the one evident strategy among a submission's files, without running any of them."""

import ast
import codecs
import symtable
import warnings
from contextlib import suppress
from importlib.util import decode_source
from pathlib import PurePosixPath
from typing import NamedTuple

from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE
from osama.arena.entries.files import File, Files, within_limits
from osama.arena.entries.notebooks import code_of, needed_by
from osama.arena.entries.zips import files_in_zip, is_zip
from osama.errors import StrategyError
from osama.game.words import listed, printable

_MOST_SOURCE_BYTES = 50_000_000  # a notebook holds its pictures too
_MOST_TEXT_BYTES = 1_000_000  # of a file that does not say that it is Python
_ZIPS_DEEP = 2
_LIBRARIES = {"site-packages", "node_modules"}
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError, LookupError, TypeError)

_DEFINED, _IMPORTED, _BROKEN, _MISSING = range(4)
"""How a file has a strategy, from the most evident. A broken one is entered so that its author gets the error."""


class Found(NamedTuple):
    files: Files  # with any that had to be unpacked or made
    main: str
    attribute: str = "choose"


class _Candidate(NamedTuple):
    path: PurePosixPath
    how: int
    attribute: str = "choose"
    source: bytes | None = None  # if it has to be saved as a .py file first


def strategy_in(files: Files, zips_deep: int = _ZIPS_DEEP) -> Found | None:
    """None if there is none. Raises StrategyError, and says which, if there are several."""
    paths = [PurePosixPath(name) for name, file in files.items() if file and _may_hold_a_strategy(name)]
    candidates = [each for path in paths for each in _candidates_in(path, files[str(path)])]
    if not candidates:
        zips = {str(path): files[str(path)] for path in paths if is_zip(path.name)}
        return strategy_in(_with_zips_opened(files, zips), zips_deep - 1) if zips and zips_deep else None
    first = min(map(_precedence, candidates))
    best = [each for each in candidates if _precedence(each) == first]
    as_python = {each.path.with_suffix("") for each in best if each.source is None}
    best = [each for each in best if each.source is None or each.path.with_suffix("") not in as_python]
    if len(best) > 1:
        names = [printable(f"{each.path}{'' if each.attribute == 'choose' else f':{each.attribute}'}") for each in best]
        raise StrategyError(
            f"it has several strategies: {listed(names)}. Keep one, or call it choose in a {ENTRY_FILE}"
        )
    ((path, _, attribute, source),) = best
    if source is None:
        return Found(files, str(path), attribute)
    main = path.with_name(path.stem.removesuffix(".py") + ".py")
    return Found(files | {str(main): File.holding(source)}, str(main), attribute)


def _precedence(candidate: _Candidate) -> tuple[int, ...]:
    """A file that is called strategy comes first, and the nearer the top the better, if it has one at all."""
    path = candidate.path
    if path.name.lower() in (ENTRY_FILE, PROGRAM_FILE) and candidate.how != _MISSING:
        return 0, len(path.parts), path.suffix.lower() != ".py", path.name != path.name.lower()
    return 1, candidate.how, path.stem.lower() != "strategy"


def _may_hold_a_strategy(name: str) -> bool:
    return not any(part.startswith(".") or part in _LIBRARIES for part in name.split("/"))


def _with_zips_opened(files: Files, zips: Files) -> Files:
    """Each takes the place of its zip, beside whatever was handed in with that."""
    opened = {name: file for name, file in files.items() if name not in zips}
    for name, file in zips.items():
        assert file
        folder = PurePosixPath(name).parent if len(zips) == 1 else PurePosixPath(name).with_suffix("")
        opened |= {str(folder / path): inner for path, inner in files_in_zip(file).items()}
    return within_limits(opened.items())


def _candidates_in(path: PurePosixPath, file: File | None) -> list[_Candidate]:
    assert file
    suffix = path.suffix.lower()
    if path.name.lower() == PROGRAM_FILE:
        return [_Candidate(path, _DEFINED)]
    is_code = suffix in (".py", ".ipynb")
    if not (is_code or (suffix in (".txt", "") and file.size <= _MOST_TEXT_BYTES)):
        return []
    if file.size > _MOST_SOURCE_BYTES:
        raise StrategyError(f"{printable(path.name)} has more than {_MOST_SOURCE_BYTES / 1e6:g} MB of source")
    source = _code_cells(path, file.read()) if suffix == ".ipynb" else file.read()
    saved_as_python = path.suffix == ".py"
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell saves, and Python cannot read
        source, saved_as_python = source.decode("utf-16", "replace").encode(), False
    if not (is_code or b"choose" in source):
        return []
    try:
        found = _strategies_in(source)
        if suffix == ".ipynb":
            return [_Candidate(path, how, attribute, needed_by(attribute, source)) for how, attribute in found]
    except _UNREADABLE:
        found = [(_BROKEN, "choose")] if is_code else []
    if not found and path.name.lower() == ENTRY_FILE:
        found = [(_MISSING, "choose")]
    return [_Candidate(path, how, attribute, None if saved_as_python else source) for how, attribute in found]


def _strategies_in(source: bytes) -> list[tuple[int, str]]:
    """A `choose`, or else the classes that have such a method. Those that others only build on do not count."""
    with warnings.catch_warnings(action="ignore"):
        tree, names = ast.parse(source), symtable.symtable(decode_source(source), "", "exec")
    with suppress(KeyError):
        if (choose := names.lookup("choose")).is_assigned() or choose.is_imported():
            return [(_DEFINED if choose.is_assigned() else _IMPORTED, "choose")]
    choosers, built_on = set[str](), set[str]()
    for node in (each for each in tree.body if isinstance(each, ast.ClassDef)):
        bases = {ast.unparse(base) for base in node.bases} & choosers
        if bases or any(map(_is_a_real_choose, node.body)):
            choosers.add(node.name)
            built_on |= bases - {node.name}
    return [(_DEFINED, name) for name in sorted(choosers - built_on)]


def _is_a_real_choose(node: ast.stmt) -> bool:
    is_choose = isinstance(node, ast.FunctionDef) and node.name == "choose"
    return is_choose and any(isinstance(each, ast.Return) for each in ast.walk(node))


def _code_cells(path: PurePosixPath, notebook: bytes) -> bytes:
    try:
        return code_of(notebook)
    except _UNREADABLE:
        raise StrategyError(f"{printable(path.name)} cannot be read as a notebook") from None
