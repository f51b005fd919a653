"""Every kind of report in headless Chromium, on a phone, a tablet and a desktop."""

import itertools
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from matplotlib.text import Text

import tichu_sim as ts
from made_up_rows import round_robin
from manual import RELEASED_KINDS, ROOT
from reference.logs import random_log
from tichu_sim.reports import charts, files
from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.page import Page, Section
from tichu_sim.studies.tournament.page import page as tournament_page
from tichu_sim.studies.tournament.summary import summarize

PHONE, TABLET, DESKTOP = 390, 800, 1280
LEAST_TEXT = 9  # pixels; a chart's labels have 11 or more, and only its small print comes near
BY = ["me.call != 'none'", "partner.call != 'none'", "next.call or previous.call"]
SMALL = {"strategy": "heuristic", "deals": 300, "by": BY, "workers": 0}
ADVISERS = {"strategy": "caller", "second": "heuristic", "workers": 0}

LOOK = """() => {
  document.querySelectorAll("details").forEach((one) => { one.open = true; });
  const right = (one) => one.getBoundingClientRect().right;
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done({
    width: document.documentElement.scrollWidth,
    boxes: [...document.querySelectorAll(".scrolling")].map((box) => {
      const scroll = box.querySelector(".scroll"), sign = box.querySelector(".more");
      const titles = [...box.querySelectorAll("th")].map((one) => one.textContent);
      const image = box.querySelector("img");
      return {
        scrolls: scroll.scrollWidth > scroll.clientWidth,
        says: sign.checkVisibility({visibilityProperty: true}) && sign.offsetHeight > 10,
        cut: [...box.querySelectorAll("td")].filter((one) => right(one) > right(scroll) + 1)
          .map((one) => titles[one.cellIndex]),
        image: image && {
          alt: image.alt, pixels: image.width, is_narrow: image.currentSrc !== image.src,
        },
      };
    }),
  }))));
}"""


class Drawn(NamedTuple):
    inches: float
    smallest_text: float  # points
    faults: list[str]


class Report(NamedTuple):
    path: Path
    details: set[str]  # the titles of the columns that are not the answer
    drawn: dict[str, list[Drawn]]  # each figure by its description: wide, then narrow


def many_long_names():
    names = [f"a-strategy-with-a-long-name-{at}" for at in range(8)] + ["x" * 60]
    strengths = {name: 20 * at for at, name in enumerate(names)}
    return tournament_page(summarize(strengths, round_robin(strengths, 200)), "Cup")


def page_of(kind, folder):
    if kind == "long names":
        return many_long_names()
    if kind == "simulate":
        measures = ["me.made", "me.points", "me.first_eight.has('Dragon')", "partner.held.bombs"]
        return ts.simulate(measure=measures, out=folder, **SMALL)._page()
    if kind == "experiment":
        options = {to: f"choice.to_{to}.has('Dog')" for to in ("partner", "next", "previous")}
        options["keep"] = "not choice.cards.has('Dog')"
        dog = "me.hand.has('Dog')"
        return ts.experiment(at="exchange", when=dog, option=options, out=folder, **SMALL)._page()
    if kind == "compare":
        return ts.compare("greedy", "heuristic", deals=400, workers=0, out=folder)._page()
    if kind == "two opinions":
        hand = "Dr A K K Q 9 9 8 7 6 5 3 2 Ma"
        asked = {"called": {"next": "grand"}, "score": (650, 900), "deals": 40}
        return ts.analyze(hand=hand, **asked, **ADVISERS)._page()
    if kind == "mistakes":
        (log := folder.with_name("game.tch")).write_text(random_log(1), encoding="utf-8")
        review = ts.review(log, deals=400, out=folder, **ADVISERS)
        assert review.decisions[["mistake", "disputed"]].any().all()
        return review._page()
    if kind == "calls":  # the stored study is too small to have most of its figures
        return ts.calls(strategy="heuristic", deals=8000, workers=0, out=folder)._page()
    return ts.load(shutil.copytree(ROOT / "tests/fixtures/format-1" / kind, folder))._page()


def details_in(blocks):
    for block in blocks:
        if isinstance(block, Section):
            yield from details_in(block.blocks)
        elif isinstance(block, Table):
            yield from (column.title for column in block.columns if column.is_detail)


def reported(page, folder):
    """Write the report, and note each text of its figures as it is really drawn."""
    drawn, texts, png, draw = {}, {}, charts.style.png, Text.draw

    def noting_draw(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            texts[text] = text.get_window_extent(renderer).padded(-1)

    def noting_png(figure):
        texts.clear()
        image = png(figure)
        faults = [
            f"{text.get_text()!r} is cut off"
            for text, box in texts.items()
            if not all(figure.bbox.contains(*corner) for corner in box.corners())
        ]
        upright = [one for one in texts if one.get_rotation() % 90 == 0]
        faults += [
            f"{one.get_text()!r} runs into {other.get_text()!r}"
            for one, other in itertools.combinations(upright, 2)
            if texts[one].overlaps(texts[other])
        ]
        smallest = min(text.get_fontsize() for text in texts)
        found = Drawn(figure.get_figwidth(), smallest, faults)
        drawn.setdefault(figure.get_label(), []).append(found)
        return image

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", noting_draw)
        patch.setattr(charts.style, "png", noting_png)
        files.write_report(folder, {}, page)
    return Report(folder / files.REPORT, set(details_in(page.blocks)), drawn)


KINDS = [*RELEASED_KINDS, "simulate", "experiment", "compare", "long names"]
KINDS += ["two opinions", "mistakes"]


@pytest.fixture(scope="module", params=KINDS)
def report(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("screens")
    return reported(page_of(request.param, folder / "run"), folder)


def look(browser, path, width):
    tab = browser.new_page(viewport={"width": width, "height": 800})
    tab.goto(path.as_uri())
    seen = tab.evaluate(LOOK)
    tab.close()
    return seen


def test_no_text_of_a_figure_is_cut_off_or_runs_into_another(report):
    assert report.drawn
    assert [fault for both in report.drawn.values() for one in both for fault in one.faults] == []


@pytest.mark.parametrize("width", [PHONE, TABLET, DESKTOP])
def test_a_report_can_be_read(browser, report, width):
    seen = look(browser, report.path, width)
    assert seen["width"] <= width
    assert sum(bool(box["image"]) for box in seen["boxes"]) == len(report.drawn)
    for box in seen["boxes"]:
        assert box["says"] == box["scrolls"]
        assert set(box["cut"]) <= report.details
        if image := box["image"]:
            drawn = report.drawn[image["alt"]][image["is_narrow"]]
            pixels = drawn.smallest_text / 72 * image["pixels"] / drawn.inches
            assert pixels >= LEAST_TEXT, image["alt"]


def test_a_table_too_wide_for_any_screen_says_that_it_scrolls(browser, tmp_path):
    columns = [Column(f"option {at}", ["+123.4 ±56.7"]) for at in range(30)]
    report = reported(Page("Wide", [Table("Wide", columns)]), tmp_path)
    [box] = look(browser, report.path, DESKTOP)["boxes"]
    assert box["scrolls"] and box["says"] and "option 29" in box["cut"]
    [box] = look(browser, report.path, PHONE)["boxes"]
    assert not box["says"] and box["cut"] == []
