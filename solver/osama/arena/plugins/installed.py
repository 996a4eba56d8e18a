"""The list of installed strategies."""

import inspect
import re
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.metadata import entry_points
from typing import NamedTuple

from osama.arena.plugins.loading import Strategy
from osama.arena.plugins.parameters import Parameter, parameters_of
from osama.arena.plugins.spec import GROUP

_ABOUT = re.compile(r"(?:^|(?<=\. ))`(\w+)`.*?\.(?= |$)")


class Installed(NamedTuple):
    """An entry in the list of installed strategies. One that cannot be loaded says why in its summary."""

    name: str
    summary: str
    sees: int | None
    parameters: dict[str, Parameter]
    about: Mapping[str, str] = {}  # for a parameter, the sentence of the docstring that begins with `its name`


def installed_strategies() -> list[Installed]:
    """All the strategies registered in the entry-point group `osama.strategies`."""
    found = []
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            with redirect_stdout(sys.stderr):
                source = entry.load()
            summary, _, rest = (inspect.getdoc(source) or "").partition("\n")
            about = {match[1]: match[0] for match in _ABOUT.finditer(" ".join(rest.split()))}
            found.append(Installed(entry.name, summary, Strategy.of(source, {}).sees, parameters_of(source), about))
        except (Exception, SystemExit) as error:
            found.append(Installed(entry.name, f"Cannot be loaded: {error}", None, {}))
    return found
