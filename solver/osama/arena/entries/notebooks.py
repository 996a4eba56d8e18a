"""A notebook's code, read and run as Jupyter would. Only a sandbox runs it.

Its author ran the cells by hand, and went on past those that failed. So here each top-level statement is run by
itself, and a failure is noted and costs only that statement.
"""

import ast
import json
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from osama.errors import StrategyError

_CELL_MAGIC = re.compile(r"\s*%%(?P<name>\w+)(?P<line>.*)\n?(?P<body>(?s:.*))")
_MAGICS_AROUND_PYTHON = "time", "capture", "prun"
_MAGICS_SKIPPED = "pip", "conda", "mamba", "micromamba", "uv", "matplotlib"
_INSTALLS = re.compile(r"\b(pip[0-9.]*|conda|mamba|micromamba|apt|apt-get|uv)\s+(-\S+\s+)*(install|uninstall|update)\b")


def code_cells(notebook: bytes) -> list[str]:
    """Raises StrategyError if it is no notebook."""
    try:
        return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise StrategyError("it cannot be read as a notebook") from None


def run_counts(notebook: bytes) -> list[int]:
    """For each code cell, when its author last ran it: the higher the later, and 0 for never."""
    counts = (cell.get("execution_count") for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code")
    return [count if isinstance(count, int) else 0 for count in counts]


def as_python(cells: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The Python that each cell runs, and the Python files that they write, by name. It is for reading, not running."""
    run, written, transformer = [], dict[str, str](), TransformerManager()
    for cell in cells:
        while (magic := _CELL_MAGIC.fullmatch(cell)) and magic["name"] in _MAGICS_AROUND_PYTHON:
            cell = magic["body"]
        if not magic:
            try:
                run.append(transformer.transform_cell(cell))
            except (SyntaxError, RuntimeError):
                run.append(cell)
            continue
        run.append("")
        if magic["name"] in ("writefile", "file") and (words := magic["line"].split()):
            name, is_added = words[-1].strip("'\""), "-a" in words or "--append" in words
            written[name] = (written.get(name, "") if is_added else "") + magic["body"] + "\n"
    return run, {name: text for name, text in written.items() if name.endswith(".py")}


def run_notebook(
    notebook: bytes, on_cell: Callable[[int], None], on_failure: Callable[[BaseException], None]
) -> ModuleType:
    """Run every code cell, and give the module of the names that they left. Cells are numbered from 1."""
    os.environ |= {"MPLBACKEND": "agg", "PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1"}  # however it plots, or calls pip
    cells, config = code_cells(notebook), Config()
    config.HistoryManager.enabled = False  # which would start a thread, and a fork would lack that
    shell: Any = _Shell.instance(config=config, compiler_class=_CellNames)
    shell.on_failure = on_failure
    if b"tqdm" in notebook:
        _use_plain_progress_bars()
    for name in _MAGICS_SKIPPED:
        shell.register_magic_function(lambda line: None, "line", name)
    shell.register_magic_function(lambda line, cell: shell.run_cell(cell), "cell", "time")
    for number, cell in enumerate(cells, 1):
        on_cell(number)
        _CellNames.cell = number
        with warnings.catch_warnings(action="ignore"):  # such as that a plot cannot be shown
            shell.run_cell(cell)
    module: ModuleType = shell.user_module
    return module


def _use_plain_progress_bars() -> None:
    """tqdm's bar for notebooks needs a browser, and would take the training loop with it when it failed."""
    with suppress(ImportError):
        notebook, plain = import_module("tqdm.notebook"), import_module("tqdm.std")
        plain.tqdm.monitor_interval = 0  # or it starts a thread, and the notebook is run again for each chunk
        vars(notebook).update(tqdm=plain.tqdm, tqdm_notebook=plain.tqdm, trange=plain.trange, tnrange=plain.trange)


def _one_import_each(statement: ast.stmt) -> list[ast.stmt]:
    """So that `import seaborn, numpy` still gives NumPy where there is no seaborn."""
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]


class _CellNames(CachingCompiler):
    """Gives tracebacks the number of a cell."""

    cell = 0

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<cell {self.cell}>"


class _Shell(InteractiveShell):
    on_failure: Callable[[BaseException], None]

    async def run_ast_nodes(self, nodelist: list[Any], cell_name: str, *_: Any, **options: Any) -> bool:
        for node in (each for statement in nodelist for each in _one_import_each(statement)):
            await super().run_ast_nodes([node], cell_name, **options | {"interactivity": "none"})
        return False

    def system(self, cmd: str) -> None:
        """Runs `!command`."""
        if not _INSTALLS.search(cmd):
            command = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
            subprocess.run(command, shell=True, check=True)

    def ask_exit(self) -> None:
        """Runs `exit()`."""
        raise SystemExit

    def _note_failure(self, *_: Any, **__: Any) -> None:
        if error := sys.exception():
            self.on_failure(error)

    showtraceback = showsyntaxerror = showindentationerror = _note_failure
