"""A page as HTML: a self-contained report, or a fragment for a notebook."""

import base64
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tichu_sim.engine.notation import RANK_LETTERS
from tichu_sim.reports.display import value_and_interval
from tichu_sim.reports.page import Page, printed
from tichu_sim.reports.table_layout import breakable, classes, stacked_width
from tichu_sim.text import printable

if TYPE_CHECKING:
    from tichu_sim.reports.charts import Chart


def report_html(page: Page, charts: Mapping[str, "Chart"]) -> str:
    return render(__package__, "report.html", page=page, charts=charts)


def notebook_html(page: Page) -> str:
    """What the terminal would show. The classes keep Jupyter from reading `$` as a formula."""
    blocks = render(__package__, "blocks.html", blocks=list(printed(page.blocks)))
    return f'<div class="tex2jax_ignore mathjax_ignore">{blocks}</div>'


@cache
def deck_html() -> Markup:
    """The drawings of all cards, and their CSS. It shows nothing: a page needs it once."""
    return Markup(render(__package__, "cards.svg"))


def render(package: str, template: str, **context: Any) -> str:
    """Fill in a file of a package's `templates/`. Whatever is put in stays text."""
    return _environment(package).get_template(template).render(context)


def facts(about: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A mapping, nested or not, as labelled lines."""
    for key, value in about.items():
        if value is not None and value not in ({}, []):
            yield str(key).replace("_", " ").capitalize(), _spell(value)


def _spell(value: Any, *, is_inner: bool = False) -> str:
    if isinstance(value, Mapping):
        text = ", ".join(
            str(key) if item == key else f"{key} = {_spell(item, is_inner=True)}"
            for key, item in value.items()
        )
    elif isinstance(value, list | tuple):
        text = ", ".join(_spell(item, is_inner=True) for item in value)
    else:
        return str(value).lower() if isinstance(value, bool) else str(value)
    return f"({text})" if is_inner else text


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["ranks"] = RANK_LETTERS
    environment.filters["png_url"] = _png_url
    environment.filters["relative_url"] = quote  # quoting the colon leaves no room for a scheme
    environment.filters["facts"] = facts
    environment.filters["classes"] = classes
    environment.filters["stacked_width"] = stacked_width
    environment.filters["breakable"] = breakable
    environment.filters["value_and_interval"] = value_and_interval
    return environment


def _png_url(image: bytes) -> Markup:
    return Markup(f"data:image/png;base64,{base64.b64encode(image).decode('ascii')}")
