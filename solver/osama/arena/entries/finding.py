"""Find the one evident strategy among a submission's files, without running any of them."""

import ast
import codecs
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE, Found
from osama.arena.entries.files import File, Files, files_in_archive, is_archive, within_limits
from osama.errors import StrategyError
from osama.game.words import listed, printable

_MOST_TEXT_BYTES = 1_000_000  # of a file that does not say that it is Python
_ARCHIVES_DEEP = 2
_LIBRARIES = {"site-packages", "node_modules"}
_UNREADABLE = SyntaxError, ValueError, RecursionError, MemoryError, LookupError, StrategyError
_SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda
_TRAINS = re.compile(r"(^|[._])(train|learn|fit)")
_WHAT_IS_ENTERED = "a strategy is a function choose that needs only a view, or a class with that method"

_DEFINED, _IMPORTED, _BROKEN, _MISSING = range(4)
"""How a file has a strategy, from the most evident. A broken one is entered so that its author gets the error."""


class _Code(NamedTuple):
    """A file of source, as far as it can be read."""

    path: PurePosixPath
    tree: ast.Module
    is_whole: bool = True  # could all of it be parsed?
    as_python: bytes | None = None  # if it has to be saved as a .py file before it is run
    written: str | None = None  # its name, if it is a file that the notebook at the path writes
    cells: tuple[tuple[ast.Module, int], ...] = ()  # of a notebook, each with when its author last ran it

    @property
    def name(self) -> str:
        return printable(self.written or str(self.path))

    @property
    def module(self) -> str:
        path = PurePosixPath(self.written or self.path)
        return path.parent.name if path.stem == "__init__" else path.stem


class _Candidate(NamedTuple):
    code: _Code
    how: int
    attribute: str = "choose"

    def __str__(self) -> str:
        return self.code.name if self.attribute == "choose" else f"{self.code.name}:{self.attribute}"


def strategy_in(files: Files, archives_deep: int = _ARCHIVES_DEEP) -> tuple[Files, Found | None]:
    """The files, with any that had to be unpacked or made. Raises StrategyError if we cannot tell what was meant."""
    searched = _to_search(files)
    codes = [code for name, file in searched.items() for code in _code_in(PurePosixPath(name), file)]
    candidates = [each for code in codes for each in _candidates_in(code)]
    archives = {name: file for name, file in searched.items() if is_archive(name)}
    if not candidates:
        return strategy_in(_opened(files, archives), archives_deep - 1) if archives and archives_deep else (files, None)
    chosen = _most_evident(candidates)
    code, _, attribute = chosen
    if attribute != "choose":
        _refuse_an_instance(code, attribute)
    main = code.path
    if code.as_python is not None:
        main = main.with_name(main.stem.removesuffix(".py") + ".py")
        files = files | {str(main): File.holding(code.as_python)}
    remarks = [*_on_others(chosen, candidates, codes), *_on_how_it_ran(code), *_on_archives(archives, codes)]
    return files, Found(str(main), attribute, code.written, _in_words(chosen), tuple(remarks))


def why_no_strategy(files: Files) -> str:
    names = [name for name, file in files.items() if file]
    if names and not any(map(_may_hold_a_strategy, names)):
        return "what begins with a dot, or is a library, is not searched for a strategy"
    names = [printable(PurePosixPath(name).name) for name in names]
    return f"there is no strategy in {listed(names, 3)}; {_WHAT_IS_ENTERED}" if names else "it is empty"


def class_or_instance(name: str, instance: str) -> StrategyError:
    """A class gets a new instance for each game, which would lack whatever its author had taught their own."""
    return StrategyError(
        f"it has the class {name} and also makes an instance of it, so we cannot tell which was meant. Write"
        f" `choose = {instance}.choose` or `choose = {name}`"
    )


def _to_search(files: Files) -> dict[str, File]:
    """A file that has several names is searched once: as a strategy.py if it is one, or else under the first."""
    names: dict[int, tuple[str, File]] = {}
    for name, file in sorted(files.items(), key=lambda each: PurePosixPath(each[0]).name != ENTRY_FILE):
        if file and _may_hold_a_strategy(name):
            names.setdefault(id(file), (name, file))
    return dict(sorted(names.values(), key=lambda each: each[0]))


def _may_hold_a_strategy(name: str) -> bool:
    return not any(part.startswith(".") or part in _LIBRARIES for part in name.split("/"))


def _opened(files: Files, archives: dict[str, File]) -> Files:
    """Each takes the place of its archive, beside whatever was handed in with that."""
    opened = {name: file for name, file in files.items() if name not in archives}
    for name, archive in archives.items():
        folder = PurePosixPath(name).parent if len(archives) == 1 else PurePosixPath(name).with_suffix("")
        opened |= {str(folder / path): file for path, file in files_in_archive(name, archive).items()}
        opened = within_limits(opened.items())
    return opened


def _code_in(path: PurePosixPath, file: File) -> list[_Code]:
    suffix, nothing = path.suffix.lower(), ast.Module([], [])
    if path.name.lower() == PROGRAM_FILE:
        return [_Code(path, nothing)]
    if suffix == ".ipynb":
        return _code_in_notebook(path, file)
    if not (suffix == ".py" or (suffix in (".txt", "") and file.size <= _MOST_TEXT_BYTES)):
        return []
    source, is_ready = file.read(), path.suffix == ".py"
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell saves, and Python cannot read
        source, is_ready = source.decode("utf-16", "replace").encode(), False
    if b"choose" not in source and (suffix != ".py" or len(source) > _MOST_TEXT_BYTES):
        return []
    tree = _parsed(source)
    if not (tree or suffix == ".py"):
        return []
    return [_Code(path, tree or nothing, bool(tree), None if is_ready else source)]


def _code_in_notebook(path: PurePosixPath, file: File) -> list[_Code]:
    """Its own code, and that of each file that it writes. A broken cell matters only if it may be the strategy."""
    from osama.arena.entries.notebooks import as_python, code_cells, run_counts

    try:
        (cells, written), counts = as_python(code_cells(content := file.read())), run_counts(content)
    except _UNREADABLE:
        return [_Code(path, ast.Module([], []), is_whole=False)]
    trees = [_parsed(cell) for cell in cells]
    is_whole = all(tree or "choose" not in cell for cell, tree in zip(cells, trees, strict=True))
    own = _Code(path, ast.Module([node for tree in trees if tree for node in tree.body], []), is_whole)
    own = own._replace(cells=tuple((tree, count) for tree, count in zip(trees, counts, strict=True) if tree))
    return [own, *(_Code(path, tree, written=name) for name, text in written.items() if (tree := _parsed(text)))]


def _parsed(source: str | bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except _UNREADABLE:
        return None


def _candidates_in(code: _Code) -> list[_Candidate]:
    """A `choose`, or else the classes that have such a method."""
    if code.path.name.lower() == PROGRAM_FILE:
        return [_Candidate(code, _DEFINED)]
    if (how := _how_choose_is_made(code.tree)) is not None:
        return [_Candidate(code, how)]
    if classes := _choosing_classes(code.tree):
        return [_Candidate(code, _DEFINED, name) for name in classes]
    if not code.is_whole:
        return [_Candidate(code, _BROKEN)]
    return [_Candidate(code, _MISSING)] if code.path.name.lower() == ENTRY_FILE else []


def _at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    """In order, all that is not inside a function or a class."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def _how_choose_is_made(tree: ast.Module) -> int | None:
    """The last statement that gives the name a value decides."""
    how = None
    for node in _at_top_level(tree):
        match node:
            case ast.FunctionDef(name="choose"):
                how = _DEFINED if _takes_a_view(node, is_method=False) else None
            case ast.ClassDef(name="choose") | ast.Name(id="choose", ctx=ast.Store()):
                how = _DEFINED
            case ast.alias(name="choose", asname=None) | ast.alias(asname="choose") if how is None:
                how = _IMPORTED if node.name != "comb" else None
    return how


def _takes_a_view(function: ast.FunctionDef, is_method: bool) -> bool:
    """Can it be called with one argument? `choose(n, k)` counts combinations."""
    arguments = function.args
    given = 2 if is_method and "staticmethod" not in map(ast.unparse, function.decorator_list) else 1
    most = len(arguments.posonlyargs) + len(arguments.args)
    has_room = given <= most or arguments.vararg is not None
    return has_room and most - len(arguments.defaults) <= given and None not in arguments.kw_defaults


def _choosing_classes(tree: ast.Module) -> list[str]:
    """Those that others only build on do not count."""
    choosers, built_on = set[str](), set[str]()
    for node in (each for each in tree.body if isinstance(each, ast.ClassDef)):
        bases = {ast.unparse(base) for base in node.bases} & choosers
        if bases or any(map(_is_a_real_choose, node.body)):
            choosers.add(node.name)
            built_on |= bases - {node.name}
    return sorted(choosers - built_on)


def _is_a_real_choose(node: ast.stmt) -> bool:
    if not (isinstance(node, ast.FunctionDef) and node.name == "choose" and _takes_a_view(node, is_method=True)):
        return False
    return any(isinstance(each, ast.Return) for each in ast.walk(node))


def _most_evident(candidates: Sequence[_Candidate]) -> _Candidate:
    first = min(map(_precedence, candidates))
    best = [each for each in candidates if _precedence(each) == first]
    # A notebook, or a copy saved as text, gives way to the Python file of its name.
    in_python = {each.code.path.with_suffix("") for each in best if each.code.path.suffix == ".py"}
    best = [each for each in best if each.code.path.suffix == ".py" or each.code.path.with_suffix("") not in in_python]
    if len(best) > 1:
        names = listed([*map(str, best)])
        raise StrategyError(f"it has several strategies: {names}. Keep one, or call it choose in a {ENTRY_FILE}")
    return best[0]


def _precedence(candidate: _Candidate) -> tuple[int, ...]:
    """A file that is called strategy comes first, and the nearer the top the better, if it has one at all."""
    code, how, _ = candidate
    path = code.path
    if path.name.lower() in (ENTRY_FILE, PROGRAM_FILE) and how != _MISSING:
        return 0, len(path.parts), path.suffix.lower() != ".py", path.name != path.name.lower()
    return 1, how, code.written is not None, code.module.lower() != "strategy"


def _calls_of(name: str, nodes: Iterator[ast.AST]) -> list[ast.Call]:
    return [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == name]


def _refuse_an_instance(code: _Code, name: str) -> None:
    """One that is made with no arguments and kept nowhere is the same as the class. Loading may find others."""
    for node in _at_top_level(code.tree):
        match node:
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) if node.value:
                is_kept = not isinstance(node.value, ast.Call) or ast.unparse(node.value).startswith(f"{name}(")
                if is_kept and _calls_of(name, _at_top_level(node.value)):
                    raise class_or_instance(name, target.id if isinstance(target, ast.Name) else "agent")
    if any(call.args or call.keywords for call in _calls_of(name, _at_top_level(code.tree))):
        raise class_or_instance(name, "agent")


def _in_words(chosen: _Candidate) -> str:
    code = chosen.code
    if code.path.name.lower() == PROGRAM_FILE:
        return code.name
    return f"{code.name}:{chosen.attribute}" + (f", written by {printable(str(code.path))}" if code.written else "")


def _on_others(chosen: _Candidate, candidates: Sequence[_Candidate], codes: Sequence[_Code]) -> Iterator[str]:
    """Sentences on what else its author may have meant."""
    if chosen.code.path.name.lower() == PROGRAM_FILE:  # which may run any of the others
        used = [code for code in codes if code.path.name.lower() != ENTRY_FILE]
    else:
        used = _imported_by(chosen.code, codes)
    others = [str(each) for each in candidates if each.how in (_DEFINED, _BROKEN) and each.code not in used]
    if chosen.attribute == "choose":
        others += [f"{chosen.code.name}:{name}" for name in _unused_by_choose(chosen.code.tree)]
    if others:
        yield f"Not played: {listed(others, most=10)}."
    makers = [code.name for code in codes if _calls_of(chosen.attribute, ast.walk(code.tree))]
    if makers and chosen.attribute != "choose":
        yield f"Each game gets a new {chosen.attribute}, and not the one that {listed(makers)} makes."


def _imported_by(main: _Code, codes: Sequence[_Code]) -> list[_Code]:
    """With itself, and with all that those import."""
    used = [main]
    for code in used:
        imports = [node for node in ast.walk(code.tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        dotted = [f"{getattr(node, 'module', '')}.{alias.name}" for node in imports for alias in node.names]
        names = {part for name in dotted for part in name.split(".")}
        used += [each for each in codes if each.module in names and each.path.suffix != ".ipynb" and each not in used]
    return used


def _unused_by_choose(tree: ast.Module) -> list[str]:
    """The strategies beside a function `choose`, such as `choose_v2` or a class, that no function mentions."""
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    if not any(each.name == "choose" for each in functions):
        return []
    mentioned = {name for each in functions for name in _names_in(each) - {each.name}}
    versions = [each.name for each in functions if "choose" in each.name and _takes_a_view(each, is_method=False)]
    calls_a_method = any(".choose(" in ast.unparse(each) for each in functions if each.name == "choose")
    others = [*versions, *([] if calls_a_method else _choosing_classes(tree))]
    return [name for name in dict.fromkeys(others) if name != "choose" and name not in mentioned]


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _on_how_it_ran(code: _Code) -> Iterator[str]:
    """Sentences on signs that its author ran the code otherwise than we do."""
    guards = [node for node in code.tree.body if isinstance(node, ast.If) and "__name__" in _names_in(node.test)]
    calls = [node for guard in guards for node in ast.walk(guard) if isinstance(node, ast.Call)]
    if not code.cells and any(_TRAINS.search(ast.unparse(call.func)) for call in calls):
        yield "It trains under a main guard, which is not run. Only what it saved counts."
    in_use = {"choose"}.union(*(_names_in(node) for node in code.tree.body if isinstance(node, _SCOPES)))
    counts: dict[str, list[int]] = {}
    for cell, count in code.cells:
        for name in in_use.intersection(map(_name_set_by, cell.body)):
            counts.setdefault(name, []).append(count)
    if names := sorted(printable(name) for name, each in counts.items() if each[-1] < max(each)):
        yield f"The last cell that sets {listed(names)} is not the one that its author ran last."


def _name_set_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return None


def _on_archives(archives: Iterable[str], codes: Sequence[_Code]) -> list[str]:
    """One that the code names is its data. Any other may hold the strategy that was meant."""
    nodes = (node for code in codes for node in ast.walk(code.tree)) if archives else ()
    texts = "\n".join(node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [f"{printable(name)} was not opened." for name in archives if PurePosixPath(name).name not in texts]
