"""The page in headless Chromium."""

from dataclasses import replace
from pathlib import Path

import pytest

from running import play
from scripted_logs import ALL_OUT_OF_0, judge, script
from tichu_sim.engine.keys import KINDS, kind_of
from tichu_sim.engine.notation import CARD_NAMES, parse_cards
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.reports.html import deck_html, render
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.notes import Note, RankedChoice
from tichu_sim.viewer.page import deal_page
from tichu_sim.viewer.show import ShownDeal

# Steps through the whole deal inside the browser, and notes what `look` finds at each step.
AT_EVERY_STEP = """() => {
  const all = (within, what) => [...document.querySelectorAll(`${within} ${what}`)];
  const cards = (within) => all(within, "use").map((use) => use.getAttribute("href").slice(6));
  const text = (id) => document.getElementById(id).textContent;
  const next = document.getElementById("next"), seen = [];
  while (true) {
    seen.push(%s);
    if (next.getAttribute("aria-disabled") === "true") return seen;
    next.click();
  }
}"""


@pytest.fixture
def page(browser):
    """A tab that must end without an error, a dialog or a request for anything but a page."""
    page, troubles = browser.new_page(), []
    page.on("pageerror", troubles.append)
    page.on("dialog", lambda dialog: (troubles.append(dialog), dialog.dismiss()))
    page.on("console", lambda message: message.type == "error" and troubles.append(message))
    page.on("request", lambda asked: asked.is_navigation_request() or troubles.append(asked))
    yield page
    page.close()
    assert troubles == []


@pytest.fixture(scope="module")
def named():
    """A deal with a call, a wish, a bomb and a trick that is given away."""
    players = [build_player(PlayerSpec(name)) for name in ("caller", "random")]
    lineup = Lineup(players * 2, Rules(), seed=0)
    for deal in range(20_000):
        record = lineup.record(deal)
        kinds = {KINDS[kind_of(event.key)] for event in record.events}
        if {"grand", "wish", "bomb", "gift"} <= kinds:
            return NamedDeal("A deal", record, ("south", "east", "north", "west"))
    raise AssertionError("no such deal")


def visit(page, html):
    Path("deal.html").write_text(html, encoding="utf-8")
    page.goto(Path("deal.html").resolve().as_uri())


@pytest.mark.parametrize(("made_for", "chosen"), [(None, None), (None, 1), (2, 2)])
def test_every_step_shows_its_frame(page, named, made_for, chosen):
    visit(page, ShownDeal(named, made_for).html)
    if chosen != made_for:
        page.get_by_role("button", name=f"Seat {chosen}").click()
    assert page.locator("#views button").count() == (5 if made_for is None else 0)
    assert page.get_attribute(f"#seat-{chosen or 0}", "data-side") == "bottom"
    look = """{
      hands: [0, 1, 2, 3].map((seat) => cards(`#seat-${seat}`)),
      calls: [0, 1, 2, 3].map((seat) => all(`#seat-${seat}`, ".call")[0]?.textContent ?? ""),
      badges: all("#table", ".gift .number").map((badge) => Number(badge.textContent)),
      top: cards("#middle > .cards"), move: text("move"), wish: text("wish"),
      points: [text("points-0"), text("points-1")].map(Number),
      listed: all("#history", "li:not([hidden])").length,
    }"""
    frames = frames_of(named, chosen)
    for index, (seen, frame) in enumerate(
        zip(page.evaluate(AT_EVERY_STEP % look), frames, strict=True)
    ):
        hands = [sorted(seat.hand, key=lambda card: card.name is not None) for seat in frame.seats]
        assert seen == {
            "hands": [[card.name or "back" for card in hand] for hand in hands],
            "calls": [seat.call for seat in frame.seats],
            "badges": [card.badge for hand in hands for card in hand if card.badge is not None],
            "top": list(frame.trick[-1][1]) if frame.trick else [],
            "move": f"Move {frame.move}" if frame.move else "",
            "wish": frame.wish and f"Wish: {frame.wish}",
            "points": list(frame.points),
            "listed": len(frames) if chosen is None else index + 1,
        }
    assert page.locator(".total td").all_inner_texts() == list(map(str, named.record.score))


def test_keys_buttons_the_slider_and_the_list_all_step(page, named):
    visit(page, ShownDeal(named, None).html)
    kinds = [frame.kind for frame in frames_of(named)]
    exchange, last = kinds.index("exchange"), len(kinds) - 1
    trick = next(index for index, kind in enumerate(kinds) if kind in ("trick", "gift"))

    def step():
        return page.locator("#history li").evaluate_all(
            "items => items.findIndex((item) => item.getAttribute('aria-current') === 'true')"
        )

    for key, button, reached in [
        ("ArrowLeft", "back", 0),
        ("ArrowRight", "next", 1),
        ("PageDown", "later-trick", exchange),
        ("PageDown", "later-trick", trick),
        ("ArrowLeft", "back", trick - 1),
        ("PageUp", "earlier-trick", exchange),
        ("End", "last", last),
        ("ArrowRight", "next", last),
        ("Home", "first", 0),
    ]:
        start = step()
        page.click(f"#{button}", force=True)
        assert step() == reached
        page.fill("#slider", str(start))
        page.keyboard.press(key)
        assert step() == reached
    page.locator("#history li").nth(trick - 1).click()
    assert step() == trick - 1


@pytest.mark.parametrize(
    ("width", "height"), [(320, 680), (375, 600), (390, 664), (700, 760), (1280, 720)]
)
def test_everything_fits_and_the_buttons_stay_put(page, named, width, height):
    page.set_viewport_size({"width": width, "height": height})
    look = """{
      width: document.documentElement.scrollWidth,
      table: document.getElementById("table").offsetHeight,
      bottom: document.querySelector("[data-side=bottom] .cards").getBoundingClientRect().bottom,
      controls: document.querySelector("nav").getBoundingClientRect().top,
      button: next.getBoundingClientRect().toJSON(),
      outside: all("#table", ":is(.card, .tag, .plate, table)").filter((node) => {
        const box = node.getBoundingClientRect();
        const table = document.getElementById("table").getBoundingClientRect();
        return box.width && (box.left < table.left || box.right > table.right);
      }).length,
    }"""
    longest_play = replace(named, record=judge(script(ALL_OUT_OF_0)).record)
    for one in (named, longest_play):
        visit(page, ShownDeal(replace(one, names=("W" * 80,) * 4), None).html)
        steps = page.evaluate(AT_EVERY_STEP % look)
        assert {(seen["width"], seen["outside"]) for seen in steps} == {(width, 0)}
        assert len({(seen["table"], seen["button"]["top"]) for seen in steps}) == 1
        assert steps[0]["bottom"] <= steps[0]["controls"]
        button = steps[0]["button"]
        assert button["bottom"] <= height and min(button["width"], button["height"]) >= 44


def test_an_address_opens_at_a_move_and_a_reload_keeps_the_step(page, named):
    visit(page, ShownDeal(named, None).html)
    address = page.url
    page.goto("about:blank")
    page.goto(f"{address}#move=17")
    assert page.inner_text("#move") == "Move 17"
    page.get_by_role("button", name="Seat 2").click()
    for key in ("ArrowRight", "PageDown", "End", "Home"):
        page.keyboard.press(key)
        before = page.inner_html("#table"), page.inner_text("#now")
        page.reload()
        assert (page.inner_html("#table"), page.inner_text("#now")) == before
    for odd, caption in [("move=9999", "The deal ends"), ("move=x&seat=7", "gets eight cards")]:
        page.goto(f"{address}#{odd}")
        page.locator("#caption", has_text=caption).wait_for()


def test_a_note_stands_at_its_move_only(page, named):
    choices = [RankedChoice("<b>pair", "+3 ±1", parse_cards("5r 5g")), RankedChoice("pass", "0")]
    notes = {0: Note("At the start"), 3: Note("<img src=x>", choices, "Points")}
    visit(page, deal_page(named, frames_of(named), notes=notes))
    steps = page.evaluate(AT_EVERY_STEP % '[text("move"), text("note"), cards("#note")]')
    assert [step for step in steps if step[1]] == [
        ["", "At the start", []],
        ["Move 3", "<img src=x>ChoicePoints<b>pair+3 ±1pass0", ["5r", "5g"]],
    ]


def test_a_fan_of_cards_fits_a_narrow_page(page):
    page.set_viewport_size({"width": 200, "height": 400})
    names = "Dog 2r 3g 4b 5s 6r 7g 8b 9s Tr Jg Qb Ks Dragon"
    fan = render("tichu_sim.reports", "fan.html", names=names.split())
    visit(page, f"{deck_html()}{fan}")
    drawn = page.locator(".fan use").evaluate_all("all => all.map((use) => use.getBBox().width)")
    assert len(drawn) == 14 and min(drawn) > 90
    assert page.evaluate("document.documentElement.scrollWidth") == 200


def test_a_phone_labels_the_points_and_shows_the_beaten_plays(page, named):
    page.set_viewport_size({"width": 375, "height": 600})
    visit(page, ShownDeal(named, None).html)
    label = "(points) => getComputedStyle(points, '::before').content"
    assert page.locator("#points").evaluate(label) == '"Points in tricks"'
    look = 'all("#middle", ".card").filter((card) => card.getBoundingClientRect().width).length'
    assert page.evaluate(AT_EVERY_STEP % look) == [
        sum(len(cards) for _, cards in frame.trick[-5:]) for frame in frames_of(named)
    ]


def test_the_page_says_why_a_trick_or_a_lead_went_elsewhere(page, named):
    def captions(record):
        visit(page, ShownDeal(replace(named, record=record), None).html)
        return page.inner_text("#history")

    assert "A trick won by the Dragon goes to an opponent." in captions(named.record)
    dog = judge(script("(0): Ma; (1): SA; 2301; (1): Hu")).record
    assert "leads the Dog. The Dog hands the lead to west (3)." in captions(dog)


def test_all_56_cards_differ_without_their_colours(page, named):
    visit(page, ShownDeal(named, None).html)
    shapes = page.evaluate(
        """(names) => names.map((name) => [...document.getElementById(`card-${name}`).children]
             .map((part) => part.getAttribute("href") ?? part.textContent).join())""",
        list(CARD_NAMES),
    )
    assert len(set(shapes)) == 56
    unresolved = """[...document.querySelectorAll("use")].map((use) => use.getAttribute("href"))
                      .filter((id) => !document.querySelector(id))"""
    assert page.evaluate(unresolved) == []


def test_names_stay_text(page, named):
    names = ("</script><b>x", "<img src=x onerror=alert(1)>", "{{ 7 * 7 }}\"'&amp;", "<!--<script>")
    odd = replace(named, names=names, title=names[1], problem=names[0], reason=names[1])
    visit(page, ShownDeal(odd, None).html)
    page.keyboard.press("End")
    assert page.locator(".plate bdi").all_text_contents() == list(names)
    assert page.title() == page.inner_text("h1") == names[1]
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Seat 3").click()
    assert page.inner_text(".problem").strip() == names[0]


def test_two_deals_in_a_notebook_step_apart(page, named):
    visit(page, ShownDeal(named, None)._repr_html_() * 2)
    one, other = (page.frame_locator("iframe").nth(index) for index in range(2))
    one.locator("#table").click()
    page.keyboard.press("End")
    assert one.locator("#caption").inner_text().startswith("The deal ends")
    assert other.locator("#caption").inner_text().startswith("Each seat gets eight")


def test_a_report_leads_to_both_seatings_and_back(page):
    swing = play("cup").summary["notable"][0]
    page.goto(Path("cup/report.html").resolve().as_uri())
    page.get_by_role("link", name=f"deal {swing['deal']}", exact=True).click()
    page.get_by_role("link", name="The other seating").click()
    page.wait_for_url(f"**/*-deal-{swing['twin']}.html")
    page.get_by_role("link", name="The report").click()
    page.wait_for_url("**/cup/report.html")
