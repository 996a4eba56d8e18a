"""Run the examples in the README and the manual, in order, in a folder that holds `examples`.

A `console` block is commands and their standard output, a `pycon` block is a doctest, and a `python`
block whose first line is `# NAME.py` is saved as that file. `...` stands for any text.
"""

import ast
import doctest
import os
import re
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

import osama
from support import OSAMA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(console|pycon|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(OSAMA).parent), prepend=os.pathsep)
    names = {}
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "python" and (name := re.match(r"# (\w+\.py)\n", text)):
            Path(name[1]).write_text(text)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif kind == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                line, _, expected = example.partition("\n")
                done = subprocess.run(line, shell=True, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
                assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), f"$ {line}\n{done.stdout}"


@pytest.mark.parametrize(
    "page", [*PAGES, *(ROOT / "results").glob("*.md")], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def written_docstrings():
    """The top-level names in the source that someone wrote a docstring for, unlike those that Python makes up."""
    for file in (ROOT / "solver").rglob("*.py"):
        for node, after in pairwise([*ast.parse(file.read_text()).body, None]):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
                yield file, node.name
            elif isinstance(node, ast.Assign) and isinstance(getattr(after, "value", None), ast.Constant):
                yield from [(file, ast.unparse(node.targets[0]))] if isinstance(after, ast.Expr) else []


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in osama.__all__ if f"`{name}`" not in manual] == []


def test_every_public_name_has_a_docstring_of_its_own():
    package = ROOT / "solver" / "osama"
    imports = ast.parse((package / "__init__.pyi").read_text()).body
    public = {(package / f"{each.module.replace('.', '/')}.py", name.name) for each in imports for name in each.names}
    assert len(public) == len(osama.__all__)
    assert sorted(name for _, name in public - set(written_docstrings())) == []
