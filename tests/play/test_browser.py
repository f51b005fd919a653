"""The table in headless Chromium: by mouse, by touch at a phone's width, and by keyboard alone."""

import re
import threading
from collections import Counter
from itertools import cycle
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import tichu_sim as ts
from running import write_bot
from tables import dealt, rarest_play
from tichu_sim.play import hints, reviews
from tichu_sim.play.choices import names_of, plays_of
from tichu_sim.viewer.notes import Note

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 600}
# With `caller` and `rarest_play`, this seed's first game has two deals, and in them every decision.
EVERY_DECISION = {"seed": 10266, "rules": {"target_score": 300}}
# The person leads the Mahjong and holds a bomb. `caller` gives its highest card to its partner.
WITH_A_BOMB = (
    "2r 2g 2b Mahjong 5r 5g 5b 5s 9r Tg Jb Qs Kr Phoenix",
    "2s 3r 3g 6r 6g 7r 7g 8r 8g 9g Tr Jr Qr Kg",
    "3b 3s 4r 6b 7b 8s 9b Tb Js Qg Kb Ar Ag Dog",
    "4g 4b 4s 6s 7s 8b 9s Ts Jg Qb Ks Ab As Dragon",
)
# Whatever must be pressed is on the screen and under nothing else, and nothing is cut off.
MISFITS = """() => [...document.querySelectorAll("#seat-0 .card, #stage button, nav button")]
  .filter((node) => {
    const box = node.getBoundingClientRect();
    const onTop = document.elementFromPoint(box.left + 12, box.top + box.height / 2);
    const isCovered = !node.contains(onTop) && !document.querySelector(".sheet");
    return isCovered || box.bottom > innerHeight || box.right > innerWidth || box.height < 44;
  }).map((node) => node.ariaLabel ?? node.textContent)
  .concat(document.documentElement.scrollWidth > innerWidth ? ["the page"] : [])"""


class ByMouse:
    def __init__(self, page):
        self.page = page

    def press(self, label):
        self._hit(self.page.get_by_role("button", name=re.compile(f"^{label}")).first)

    def pick(self, names):
        for name in names:
            self._hit(self.page.locator(f'#seat-0 [data-name="{name}"]'))

    def _hit(self, target):
        target.click(position={"x": 12, "y": 22}, force=True)


class ByTouch(ByMouse):
    # Taps that come this fast on one spot would count as double taps.
    spots = cycle([{"x": 6, "y": 6}, {"x": 38, "y": 38}])

    def _hit(self, target):
        target.tap(position=next(self.spots), force=True)


class ByKeyboard(ByMouse):
    def press(self, label):
        target = self.page.get_by_role("button", name=re.compile(f"^{label}")).first
        key, look = target.evaluate("(node) => [node.dataset.key, node.className]")
        if not key and look != "main":
            if label.startswith("Play "):
                self.page.keyboard.press("Enter")
                self.page.locator(".box button:focus").wait_for()
            self._reach(target)
        self.page.keyboard.press(key or "Enter")

    def pick(self, names):
        for name in names:
            self._reach(self.page.locator(f'#seat-0 [data-name="{name}"]'))
            self.page.keyboard.press("Space")

    def _reach(self, target):
        steps = """(node) => {
          const row = [...node.parentNode.children];
          return row.indexOf(node) - row.indexOf(document.activeElement);
        }"""
        distance = target.evaluate(steps)
        for _ in range(abs(distance)):
            self.page.keyboard.press("ArrowRight" if distance > 0 else "ArrowLeft")


@pytest.fixture
def visit(browser):
    """Opens a table's page, which must ask no other server and raise no error."""
    contexts, troubles = [], []

    def visit(table, size=DESKTOP, pace="0", clock=False, context=None):
        if context is None:
            touch = size == PHONE
            context = browser.new_context(viewport=size, has_touch=touch, reduced_motion="reduce")
            contexts.append(context)
            context.add_init_script(f"if (location.host) localStorage.pace ??= '\"{pace}\"'")
            context.on("weberror", lambda error: troubles.append(error.error))
            context.on("request", lambda r: r.url.startswith(table.address) or troubles.append(r))
        page = context.new_page()
        if clock:
            page.clock.install(time=0)
            page.clock.pause_at(1)
        page.goto(table.address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []


def settled(page):
    """What the page shows, once it will do nothing more by itself."""
    waits = "() => document.body.dataset.at && timer === null && view"
    return page.wait_for_function(waits, polling=10).json_value()


def decide(hands, table, screen, met):
    page, ask, live = hands.page, screen["ask"], table.sitting._live
    held = ts.format_cards(live.position.hands[0]).split()
    if ask is None:
        return hands.press("(Start|Go on)")
    met.add(ask["kind"])
    if ask["kind"] == "grand":
        hands.press("Call Grand" if screen["deal"] == 2 else "No, deal on")
    elif ask["kind"] == "exchange":
        ranks = Counter(name[0] for name in held if len(name) == 2)
        hands.pick([name for name in held if len(name) == 2 and ranks[name[0]] < 4][:3])
        hands.press("Give these")
    elif ask["kind"] in ("wish", "gift"):
        hands.press("Ace" if ask["kind"] == "wish" else "Give it to Left")
    elif screen["may_call"]:
        met.add("tichu")
        hands.press("Tichu")
        hands.press("Call Tichu")
    elif not (choice := rarest_play(live.position))[0]:
        hands.press("Pass")
    else:
        plays = plays_of(live, tuple(choice[0]))
        [name] = names_of([play for play in plays if play.key == choice[1]])
        met.update(["reading"] * (len(plays) > 1))
        hands.press("Bomb!") if ask["kind"] == "bomb" else hands.pick(choice[0])
        page.get_by_role("button", name=f"Play {name}").wait_for()
        assert page.evaluate(MISFITS) == []
        hands.press(f"Play {name}")


@pytest.mark.parametrize(
    ("way", "size"), [(ByMouse, DESKTOP), (ByTouch, PHONE), (ByKeyboard, DESKTOP)]
)
def test_a_whole_game_through_the_page(sit, visit, way, size):
    table = sit(**EVERY_DECISION)
    page, met, scores = visit(table, size, pace="step"), set(), []
    hands, pace = way(page), "step"
    while True:
        screen = settled(page)
        assert page.evaluate(MISFITS) == []
        if screen["end"]:
            scores.append(
                [int(text) for text in page.locator(".sheet .total td").all_inner_texts()]
            )
            if screen["end"]["result"]:
                break
            hands.press("Next deal")
        else:
            decide(hands, table, screen, met)
        page.wait_for_function("(at) => view.at !== at", arg=screen["at"], polling=10)
        if pace == "step" and "bomb" in met:  # until then, a slow machine could miss the chance
            page.select_option("#pace", pace := "0")
    assert met == {"grand", "tichu", "exchange", "play", "reading", "wish", "gift", "bomb"}
    assert scores == [[150, 50], [240, 60]]
    assert page.inner_text(".sheet h2") == "You win the game, 390 to 110."
    log = table.folder / "game-1.tch"
    shown = [ts.show(log, deal).summary for deal in (1, 2)]
    assert [(one["status"], one["score"]) for one in shown] == [("ok", score) for score in scores]
    assert list(ts.replay(log, progress=False).deals["status"]) == ["ok", "ok"]
    expect(page.locator("#tally")).to_contain_text(re.compile(r"±\d+ points a deal \(2 deals\)"))
    hands.press("New game")
    expect(page.locator("#score")).to_have_text("We 0They 0to 300")


def before_the_first_lead(table):
    table.until_asked()
    table.act("grand", value=0)
    table.until_asked()
    table.act("exchange", cards=["2r", "2g", "2b"])
    return table.until_asked()


def after_the_mahjong(table, wish):
    before_the_first_lead(table)
    table.act("play", cards=["Mahjong"])
    return table.act("wish", value=wish)


@pytest.mark.parametrize(("way", "size"), [(ByMouse, DESKTOP), (ByTouch, PHONE)])
def test_the_wish_is_in_sight_and_forces_a_bomb(sit, visit, way, size):
    table = sit(dealt(*WITH_A_BOMB))
    after_the_mahjong(table, wish=5)
    while table.until_asked()["ask"]["kind"] == "bomb":
        table.act("play")
    hands = way(page := visit(table, size))
    expect(page.locator("#prompt")).to_have_text("Your turn. You must meet the wish for a 5.")
    expect(page.locator("#wish")).to_be_in_viewport()
    hands.press("Pass")
    expect(page.locator("#prompt")).to_have_text(
        "The wish is for a 5. You can play one, so you must."
    )
    hands.press("Bomb")
    hands.press("Play a bomb of 5s")
    expect(page.locator("#history")).to_contain_text("You play a bomb of 5s (the wish is met).")


def test_a_chance_to_bomb_passes_with_the_pace_unless_it_is_taken_up(sit, visit):
    table = sit(dealt(*WITH_A_BOMB))
    at = after_the_mahjong(table, wish=0)["at"]
    page = visit(table, pace="1000", clock=True)
    bomb = page.get_by_role("button", name="Bomb!")
    bomb.wait_for()
    page.clock.run_for(900)
    assert table.screen["at"] == at
    page.clock.run_for(200)
    expect(page.locator("body")).to_have_attribute("data-at", re.compile(r"\.$"))
    bomb.click()  # between two chances
    page.clock.run_for(1)
    page.get_by_role("button", name="Play a bomb of 5s").wait_for()
    page.clock.run_for(10_000)
    page.keyboard.press("Enter")
    expect(page.locator("#caption")).to_have_text("You play a bomb of 5s, out of turn.")


def test_the_persons_move_takes_the_same_time_whether_or_not_a_bot_weighs_a_bomb(sit, visit):
    table = sit(dealt(*WITH_A_BOMB))
    at = before_the_first_lead(table)["at"]
    hands = ByMouse(page := visit(table, pace="1000", clock=True))
    hands.pick(["9r"])
    with page.expect_response("**/act") as answer:
        hands.press("Play a 9")
    answer.value.finished()
    page.clock.run_for(190)
    assert page.evaluate("view.at") == at != table.screen["at"]
    page.clock.run_for(20)
    expect(page.locator("#caption")).to_have_text("You lead a 9.")


def test_a_hint_on_a_bomb_stops_the_clock(sit, visit):
    table = sit(dealt(*WITH_A_BOMB))
    at = after_the_mahjong(table, wish=0)["at"]
    page = visit(table, pace="1000", clock=True)
    page.get_by_role("button", name="Bomb!").wait_for()
    page.keyboard.press("h")
    expect(page.locator("#hint")).to_contain_text("no bomb", timeout=600_000)
    page.clock.run_for(10_000)
    assert settled(page)["at"] == at
    page.locator("#hint tr:has(.fan)").click()
    page.get_by_role("button", name="Play a bomb of 5s").wait_for()


def test_slow_hints_do_not_hold_up_the_game(sit, visit, monkeypatch):
    table, released = sit(dealt(*WITH_A_BOMB)), threading.Event()
    monkeypatch.setattr(hints, "hint", lambda *_: released.wait(600) and [Note("At last.")])
    hands = ByMouse(page := visit(table))
    settled(page)
    try:
        for _ in range(8):  # more than a browser has connections
            page.keyboard.press("h")
        hands.press("No, deal on")
        expect(page.locator("#prompt")).to_contain_text("Choose a card", timeout=60_000)
        page.keyboard.press("h")
    finally:
        released.set()
    expect(page.locator("#hint")).to_contain_text("At last.")


def test_the_dragons_gift_follows_the_last_chance_to_bomb(sit, visit):
    mine, *others, lefts = WITH_A_BOMB
    table = sit(
        dealt(mine.replace("Phoenix", "Dragon"), *others, lefts.replace("Dragon", "Phoenix"))
    )
    before_the_first_lead(table)
    table.act("play", cards=["Dragon"])
    for _ in range(3):
        table.act("play")
        table.until_asked()
    hands = ByMouse(page := visit(table, pace="step"))
    expect(page.locator("#prompt")).to_have_text("Last chance to bomb this trick.")
    hands.press("Go on")
    hands.press("Give it to Right")
    expect(page.locator("#caption")).to_contain_text("Right gets the trick from you: 25 points.")


def test_a_double_click_a_reload_a_second_tab_and_a_restart(sit, visit):
    table = sit(dealt(*WITH_A_BOMB))
    page = visit(table)
    other = visit(table, context=page.context)
    settled(other)
    page.get_by_role("button", name="No, deal on").dblclick()
    for tab in (page, other):
        expect(tab.locator("#prompt")).to_have_text("Choose a card for Left, Partner and Right.")
    before = page.inner_html("#table")
    page.reload()
    settled(page)
    assert page.inner_html("#table") == before
    table.close()
    expect(page.locator("#prompt")).to_contain_text("The server does not answer.")
    table = sit(out=table.folder, port=urlsplit(table.address).port)
    expect(page.locator("#prompt")).to_contain_text("Choose a card")
    page.keyboard.press("Enter")  # too early, so it does nothing
    ByMouse(page).pick(["2r", "2g", "2b"])
    page.keyboard.press("Enter")
    expect(other.locator("#prompt")).to_have_text("Your lead.")
    mine = [step.kind for step in table.sitting.deals[0].steps if step.seat == 0]
    assert (mine.count("grand"), mine.count("exchange")) == (1, 1)


def test_a_hint_ranks_the_gifts_and_a_click_takes_them(sit, visit):
    table = sit(dealt(*WITH_A_BOMB))
    table.act("grand", value=0)
    settled(page := visit(table, PHONE))
    page.keyboard.press("h")
    best = page.locator("#hint tr:has(td)").first
    best.wait_for(timeout=600_000)
    expect(best).to_contain_text(re.compile(r"±\d+did best"))
    expect(page.locator("#hint")).to_contain_text("Too close to tell: the first may lead by luck")
    expect(page.locator("#hint")).to_contain_text("Tichu")
    cards = "(all) => all.map((use) => use.getAttribute('href'))"
    advised = best.locator("use").evaluate_all(cards)
    best.tap()
    assert page.locator(".slot use").evaluate_all(cards) == advised
    assert len(advised) == 3


def test_one_click_opens_the_review_and_the_replays(sit, visit, monkeypatch):
    monkeypatch.setattr(reviews, "OPTIONS", reviews.OPTIONS | {"deals": 100, "strategy": "greedy"})
    table = sit(rules={"target_score": 1})
    assert table.ask("/review/1/1")[0] == table.ask("/replay/1/1")[0] == 404
    table.finish_deal()
    page = visit(table)
    for link, title in [
        ("Replay", "Game 1, deal 1"),
        ("The bot's play", "Game 1, deal 1, without you"),
        ("Review the game", re.compile("Review of game-1.tch")),
    ]:
        with page.context.expect_page() as opened:
            page.get_by_role("link", name=link).click()
        expect(opened.value.locator("h1")).to_have_text(title, timeout=600_000)
    summary = ts.load(table.folder / "reviews/game-1").summary
    assert {one["player"] for one in summary["decisions"]} == {"You"}


def test_a_bot_that_fails_is_named_and_another_takes_its_seat(sit, visit, tmp_path, capsys):
    body = "def play(view):\n    raise ValueError(f'my secret is {view.hand}')"
    bot = {"source": write_bot(tmp_path, "shaky", body), "name": "<b>shaky"}
    table = sit(dealt(*WITH_A_BOMB), against=[bot, "caller"])
    after_the_mahjong(table, wish=0)
    table.act("play")
    page = visit(table, PHONE, pace="step")
    page.get_by_role("button", name="Go on").tap()
    expect(page.locator(".box h2")).to_have_text("<b>shaky (Right) has failed")
    assert "secret" in capsys.readouterr().err
    assert "secret" not in str(table.screen)
    page.get_by_role("button", name="greedy").tap()
    expect(page.locator("#seat-1 bdi")).to_have_text("greedy")
    assert table.finish_deal()["end"]
    assert ts.show(table.folder / "game-1.tch").summary["names"][1] == "Right_greedy"
