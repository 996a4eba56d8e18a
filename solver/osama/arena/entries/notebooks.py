"""A notebook as a Python file: its strategy and whatever that rests on, without its author's experiments."""

import ast
import json
import re
import symtable
import sys
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

_MAGIC = re.compile(r"^([ \t]*)(?:[%!][A-Za-z%].*|[\w.]+\?\??)$", re.MULTILINE)
_CELL_OF_OTHER_CODE = re.compile(r"\s*%%(?!writefile|time|capture)")
_JUPYTER_GIVES = "display = print\n"


def code_of(notebook: bytes) -> bytes:
    """All that it runs, without the lines that only Jupyter understands."""
    cells = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    code = "\n\n".join(cell for cell in cells if not _CELL_OF_OTHER_CODE.match(cell))
    return (_JUPYTER_GIVES + _MAGIC.sub(r"\1pass", code) + "\n").encode()


def needed_by(strategy: str, code: bytes) -> bytes:
    """The statements that make or could change the strategy, or anything that it uses. In doubt, one is kept."""
    statements = [_Statement.of(node) for node in ast.parse(code).body]
    needed, kept = {strategy, "*"}, list[_Statement]()
    while len(kept) < len(bearing := _bearing_on(needed, statements)):
        kept = bearing
        needed = needed.union(*(each.uses for each in kept))
    lines = code.splitlines(keepends=True)
    numbers = sorted({number for each in kept for number in each.lines})
    return b"".join(lines[number - 1] for number in numbers)


class _Statement(NamedTuple):
    node: ast.stmt
    binds: set[str]
    uses: set[str]  # global names, in its functions too
    handles: set[str]  # the same, less those that it only hands to `osama`, which changes nothing that it is given

    @classmethod
    def of(cls, node: ast.stmt) -> "_Statement":
        table = symtable.symtable(ast.unparse(node), "", "exec")
        binds = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        binds |= {"*" for each in ast.walk(node) if isinstance(each, ast.alias) and each.name == "*"}
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            binds.add("*")
        handled = symtable.symtable(ast.unparse(_WithoutOsama().visit(deepcopy(node))), "", "exec")
        return cls(node, binds, set(_globals_in(table)), set(_globals_in(handled)))

    @property
    def lines(self) -> range:
        first = min(each.lineno for each in [self.node, *getattr(self.node, "decorator_list", ())])
        return range(first, (self.node.end_lineno or first) + 1)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)


class _WithoutOsama(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not re.fullmatch(r"osama\.\w+", ast.unparse(node.func)):
            return node
        return ast.Tuple([each for each in ast.walk(node) if isinstance(each, ast.Call) and each is not node])


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if table.get_type() == "module" or each.is_global())
    for child in table.get_children():
        yield from _globals_in(child)


def _bearing_on(needed: set[str], statements: Sequence[_Statement]) -> list[_Statement]:
    imported = {name for each in statements if each.is_import for name in each.binds}
    own = {name for each in statements for name in each.binds} - imported
    can_change = _with_their_users((needed & own) - {"display"}, statements)
    has_settings = imported & (needed | sys.stdlib_module_names)

    def bears(statement: _Statement) -> bool:
        if statement.is_import or statement.is_function:
            return bool(statement.binds & needed or (statement.handles & can_change and _is_decorated(statement)))
        is_a_setting = isinstance(statement.node, ast.Expr) or not statement.binds  # as `np.random.seed(0)` is
        if is_a_setting and statement.handles & has_settings and not statement.handles & own:
            return True
        return bool(statement.binds & needed or statement.handles & can_change)

    return [each for each in statements if bears(each)]


def _is_decorated(statement: _Statement) -> bool:
    return bool(getattr(statement.node, "decorator_list", None))


def _with_their_users(names: set[str], statements: Sequence[_Statement]) -> set[str]:
    """A call to a function that handles one of these could change it."""
    users = {name for each in statements if each.is_function and each.handles & names for name in each.binds}
    return names if users <= names else _with_their_users(names | users, statements)
