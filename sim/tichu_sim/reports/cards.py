"""Drawn cards, for any page to embed."""

from functools import cache

from markupsafe import Markup

from tichu_sim.engine.cards import Cards
from tichu_sim.engine.notation import format_cards
from tichu_sim.reports.html import render


@cache
def deck_html() -> Markup:
    """The drawings of all cards, and their CSS. It shows nothing: a page needs it once."""
    return Markup(render(__package__, "cards.svg"))


def cards_html(cards: Cards) -> Markup:
    """A fan of cards, weakest first. The CSS variable `--card` sets the width of one."""
    return Markup(render(__package__, "fan.html", names=format_cards(cards).split()).strip())
