"""The pages' templates, in which whatever a user wrote stays text."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from osama.game.words import counted, listed, percent, span


def rendered(template: str, **facts: Any) -> str:
    return _templates().get_template(template).render(**facts)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    templates.globals.update(counted=counted, listed=listed, percent=percent, span=span)
    return templates
