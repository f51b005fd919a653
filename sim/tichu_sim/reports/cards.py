"""Drawn cards, for any page to embed."""

from functools import cache

from markupsafe import Markup

from tichu_sim.engine.cards import Cards
from tichu_sim.engine.notation import RANK_LETTERS, format_cards
from tichu_sim.reports.html import render


@cache
def deck_html() -> Markup:
    """The drawings of all cards, and their CSS. It shows nothing: a page needs it once."""
    return Markup(render(__package__, "cards.svg", ranks=RANK_LETTERS))


def cards_html(cards: Cards) -> Markup:
    """A fan of cards, weakest first. The CSS variable `--card` sets the width of one."""
    names = format_cards(cards)
    card = Markup('<svg viewBox="0 0 100 144"><use href="#card-{}"/></svg>')
    fan = Markup('<span class="fan" role="img" aria-label="{0}" title="{0}">{1}</span>')
    return fan.format(names, Markup().join(card.format(name) for name in names.split()))
