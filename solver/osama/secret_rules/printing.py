"""A rule card as one page, to print and keep beside the table."""

from pathlib import Path

import jinja2

from osama.secret_rules.card import RuleCard
from osama.secret_rules.guide import guide_to


def card_page(card: RuleCard) -> str:
    """An HTML page that fits one sheet of A4 or Letter paper, and loads nothing from anywhere."""
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    return pages.get_template("card.html").render(guide=guide_to(card))
