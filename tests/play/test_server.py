"""The server, asked as the page asks it."""

import json
import random
import re
import signal

import tichu_sim as ts
from running import start, survivors, wait_until, write_bot
from tables import Client, dealt, hand_in
from tichu_sim.cli.main import main
from tichu_sim.play.folder import TableFolder
from tichu_sim.play.processes import Processes

# Whatever it holds, it gives its lowest cards, passes if it may, and else leads its longest play.
PASSIVE = """
from tichu_sim import lowest_card

def exchange(view):
    first = lowest_card(view.hand)
    second = lowest_card(view.hand ^ first)
    return first, second, lowest_card(view.hand ^ first ^ second)

def play(view):
    lengths = [play.length for play in view.plays]
    return 0 if 0 in lengths else lengths.index(max(lengths))
"""


def test_the_last_hand_is_shown_for_the_scoring(sit):
    table, hands = sit(bot="random"), []
    for _ in range(6):
        screen = table.finish_deal()
        hands += [screen["states"][state]["hand"] for state in screen["frames"][-1]["seats"][1:]]
        table.act("deal")
    assert any(hands) and all(name for hand in hands for name, _, _ in hand)


def test_nothing_sent_depends_on_the_hidden_cards(sit, tmp_path):
    """The person and the partner play all their cards, and the opponents' stay hidden."""
    bot = write_bot(tmp_path, "passive", PASSIVE, "play=play, exchange=exchange")
    mine = "Dog Mahjong 4r 5r Ar Ag Ab As 9r 9g Tr Jr Qr Kr"
    partners = "4g 4b 4s 5g 5b 5s 9b 9s Tg Jg Qg Kg Phoenix Dragon"
    # Each opponent's first three cards are its gifts, which others get to see.
    hidden = [*(rank + suit for rank in "678" for suit in "rgbs"), "3b", "3s"]
    hidden += [rank + suit for rank in "TJQK" for suit in "bs"]
    heard, offers = [], []
    for layout in range(3):
        right, left = ["2r", "2g", "2b", *hidden[::2]], ["2s", "3r", "3g", *hidden[1::2]]
        if layout:
            right[3:], left[3:] = hidden[:11], hidden[11:]
            random.Random(layout).shuffle(hidden)
        table = sit(dealt(mine, " ".join(right), partners, " ".join(left)), bot, seed=layout)
        table.ask("/")
        while not (screen := table.until_asked())["end"]:
            before_the_end = len(table.heard)
            if screen["ask"]["kind"] in ("grand", "exchange") or len(hand_in(screen)) == 14:
                assert table.post("/hint", "play")[1]["notes"]
            table.post("/check", "play", cards=["7r"])
            if screen["may_call"]:
                table.act("tichu")
            elif screen["ask"]["kind"] == "exchange":
                table.act("exchange", cards=["4r", "5r", "9r"])
            elif screen["ask"].get("is_lead"):
                table.act("play", cards=hand_in(screen)[-1:])  # the Dog comes last
            else:
                table.decide_simply()
        assert screen["frames"][-1]["score_lines"][0] == ["Double win", [200, None]]
        heard.append(table.heard[:-1])
        assert before_the_end < len(heard[-1])
        steps = table.sitting.deals[0].steps
        offers.append(sum(step.kind == "bomb" and step.seat % 2 for step in steps))
    assert heard[0] == heard[1] == heard[2]
    assert min(offers) == 0 < max(offers)


def test_a_killed_server_goes_on_at_the_same_decision(sit, tmp_path):
    def serve(*flags):
        process = start("play", "--out", out, "--port", 0, "--no-browser", *flags)
        processes.append(process)
        return process

    out, processes = tmp_path / "table", []
    try:
        first = serve("--against", "random", "--partner", "random", "--seed", 5)
        table = Client(first.stdout.readline().strip())
        table.finish_deal()
        wait_until(lambda: table.screen["end"]["has_twin"], "a bot has played the same cards")
        table.act("deal")
        for _ in range(8):
            table.decide_simply()
        before = table.until_asked()
        assert before["ask"] and len(before["history"]) > 20
        assert {one.laddr.ip for one in first.net_connections()} == {"127.0.0.1"}
        assert main(["play", "--out", str(out)]) == 2  # the folder is in use
        assert "Reviewing" in table.ask("/review/1/1")[1]
        children = first.children(recursive=True)
        first.kill()
        wait_until(lambda: not survivors([first, *children]), "all have ended")
        [draft] = out.glob(".review-*")
        assert not (draft / "run/report.html").exists()

        second = serve("--json")
        printed = json.loads("".join(iter(second.stdout.readline, "}\n")) + "}")
        assert printed["folder"] == str(out)
        table = Client(printed["address"])
        assert table.screen == before and not draft.exists()
        table.finish_deal()
        children = second.children(recursive=True)
        second.send_signal(signal.SIGINT)
        assert second.wait(60) == 130
        assert f"tichu-sim play --out {out}" in second.stderr.read()
        wait_until(lambda: not survivors(children), "the bots' processes have ended")
    finally:
        for process in survivors(processes):
            process.kill()
    unbroken = sit(bot="random", seed=5)
    unbroken.finish_deal()
    unbroken.act("deal")
    unbroken.finish_deal()
    assert (out / "game-1.tch").read_text() == (unbroken.folder / "game-1.tch").read_text()


def test_a_request_is_carried_out_once(sit):
    table = sit()
    request = {"at": table.screen["at"], "do": "grand", "value": 1}
    assert [table.ask("/act", request)[0] for _ in range(2)] == [200, 409]
    request = {"at": table.finish_deal()["at"], "do": "deal"}
    assert [table.ask("/act", request)[0] for _ in range(2)] == [200, 409]
    assert table.screen["deal"] == 2


def test_only_the_tables_own_page_is_answered(sit):
    table = sit()
    before, own = table.screen, table.address.rstrip("/")
    request = {"at": before["at"], "do": "grand", "value": 1}
    for headers in (
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1"},
        {"host": "other.example", "origin": "http://other.example"},
        {"sec_fetch_site": "cross-site"},
        {"sec_fetch_site": "same-site", "sec_fetch_dest": "document"},
    ):
        asked = [("/screen",), ("/review/1/1",), ("/act", request)]
        assert [table.ask(*one, **headers)[0] for one in asked] == [403] * 3
    assert table.ask("/act", request, content_type="text/plain")[0] == 415
    assert table.screen == before
    assert table.ask("/", sec_fetch_site="cross-site", sec_fetch_dest="document")[0] == 200
    assert table.ask("/act", request, origin=own, sec_fetch_site="same-origin")[0] == 200


def test_a_bad_request_gets_its_reason_and_changes_nothing(sit):
    table = sit()
    before = table.screen
    at = {"at": before["at"]}
    for body, status, reason in [
        (b"{", 400, "not JSON"),
        (b"\xff\xfe{", 400, "not JSON"),
        (b"[" * 1900, 400, "not JSON"),
        (b" " * 3000, 413, "at most 2000 bytes"),
        ([], 400, "should be a table"),
        ({"do": "next"}, 400, "at: is missing"),
        (at | {"do": "win"}, 400, "do: should be"),
        (at | {"do": "grand", "valeu": 1}, 400, "Did you mean 'value'?"),
        (at | {"do": "grand", "value": 2**70}, 400, "one of [0, 1]"),
        (at | {"do": "play", "cards": ["2r"] * 15}, 400, "at most 14"),
        (at | {"do": "wish", "value": 3}, 400, "not your turn"),
        (at | {"do": "tichu"}, 400, "fourteen cards"),
        (at | {"do": "deal"}, 400, "not over"),
        (at | {"do": "seat", "bot": "greedy"}, 400, "No bot has failed"),
    ]:
        answer = table.ask("/act", body)
        assert answer[0] == status and reason in answer[1]["error"], answer
    table.act("grand", value=0)
    before = table.until_asked()
    first, second = hand_in(before)[:2]
    for cards, reason in [
        ([first, second], "one card to each"),
        ([first, second, first], "twice"),
        ([first, second, "Joker"], "do not hold 'Joker'"),
    ]:
        assert reason in table.post("/act", "exchange", cards=cards)[1]["error"]
    assert table.ask("/reviews/../table.json")[0] == 404
    assert table.screen == before


def test_bots_hear_a_tichu_before_they_give(sit, tmp_path):
    body = "def exchange(view):\n    cards = [1 << n for n in range(56) if view.hand >> n & 1]\n"
    body += "    return tuple(cards[-3:] if any(view.calls) else cards[:3])"
    table = sit(bot=write_bot(tmp_path, "hearing", body, "exchange=exchange"))
    table.finish_deal()
    table.act("deal")  # now the others choose first
    table.decide_simply()
    assert table.until_asked()["ask"]["kind"] == "exchange"
    table.act("tichu")
    table.finish_deal()
    record = table.sitting.deals[1].record
    for hand, gifts in list(zip(record.dealt, record.gifts, strict=True))[1:]:
        assert min(gifts) > hand ^ sum(gifts)
    assert ts.show(table.folder / "game-1.tch", 2).summary["status"] == "ok"


def test_a_tichu_after_giving_keeps_the_gifts(sit):
    table = sit()
    table.decide_simply()
    gifts = hand_in(table.until_asked())[:3]
    assert not table.act("exchange", cards=gifts)["ask"]  # the bots are yet to choose
    assert not table.act("tichu")["ask"]
    table.finish_deal()
    shown = ts.show(table.folder / "game-1.tch").summary
    assert (shown["status"], shown["gifts"][0][1:]) == ("ok", gifts)


def test_the_default_bots_are_experts(sit):
    table = sit(bot=None)
    assert table.finish_deal()["names"] == ["You", *["expert"] * 3]
    table.close()
    stored = json.loads((table.folder / "table.json").read_text())["settings"]
    for bot in (*stored["against"], stored["partner"]):
        assert re.fullmatch(r"expert@\d+", bot["source"])
    assert sit(bot=None, out=table.folder).screen["names"][1] == "expert"


def test_a_stored_table_keeps_its_bots_whatever_the_default_is(sit):
    table = sit(bot="greedy")
    table.close()
    assert sit(bot=None, out=table.folder).screen["names"] == ["You", *["greedy"] * 3]


def test_a_stored_table_keeps_the_version_that_a_bot_borrows(sit, tmp_path):
    def borrowed(table):
        table.close()
        stored = json.loads((table.folder / "table.json").read_text())
        return stored, stored["settings"]["partner"]["borrows"]

    first = sit(bot=str(write_bot(tmp_path, "pupil", "", "base='neural'")))
    stored, borrows = borrowed(first)
    assert borrows == borrowed(sit(bot=None, out=first.folder))[1] == {"neural": 2}
    del stored["settings"]["partner"]["borrows"]  # as before there was a second version
    (first.folder / "table.json").write_text(json.dumps(stored))
    assert borrowed(sit(bot=None, out=first.folder))[1] == {"neural": 1}


def test_a_review_that_fails_says_why(sit):
    table = sit()
    table.finish_deal()
    (table.folder / "game-1.tch").unlink()
    wait_until(lambda: table.ask("/review/1/1")[0] == 500, "the review has failed")
    assert re.search("The review failed. .*game-1.tch", table.heard[-1])
    assert not list(table.folder.glob(".review-*"))


def test_a_person_who_plays_as_the_bot_ties_with_it(sit, tmp_path):
    """Luck is out of the tally; and a log of house rules replays."""
    rules = "greek,wish=false,double_win=false"
    table = sit(
        bot=write_bot(tmp_path, "idle", PASSIVE, "play=play, exchange=exchange"), rules=rules
    )
    for _ in range(2):
        while not (screen := table.until_asked())["end"]:
            kind, position = screen["ask"]["kind"], table.sitting._live.position
            if screen["ask"].get("is_lead"):
                cards, key = max(position.plays(), key=lambda play: play[0].bit_count())
                table.act(kind, cards=ts.format_cards(cards).split(), value=key)
            elif kind == "gift":
                counts = position.now["counts"]
                table.act(kind, value=1 if counts[1] >= counts[3] else 3)
            else:
                table.decide_simply()
        table.act("deal")
    wait_until(lambda: "2 deals" in table.screen["tally"], "the bots have played both deals")
    assert [deal.twin for deal in table.sitting.deals[:2]] == [
        deal.record for deal in TableFolder(table.folder).deals()[:2]
    ]
    assert "+0 ±169 points a deal (2 deals). Too close to tell." in table.screen["tally"]
    assert list(ts.replay(table.folder, progress=False).deals["status"]) == ["ok", "ok"]


def test_a_move_that_cannot_be_saved_is_not_made(sit):
    table = sit()
    before, deals = table.screen, table.folder / "deals"
    deals.rename(table.folder / "away")
    deals.touch()
    status, answer = table.post("/act", "grand", value=1)
    assert (status, table.screen) == (500, before) and "deals" in answer["error"]
    deals.unlink()
    assert table.act("grand", value=1)["history"][-1]["caption"] == "You call Grand Tichu."


def test_a_bot_that_hangs_can_be_mended_and_tried_again(sit, tmp_path, capsys):
    bot = write_bot(tmp_path, "slow", "def grand(view):\n    time.sleep(600)", "grand=grand")
    with Processes(time_limit=1) as processes:
        table = sit(partner=bot, processes=processes)
        assert table.finish_deal()["failed"]["who"] == "slow (Partner)"
        assert "no answer within the time limit of 1 s" in capsys.readouterr().err
        assert "Seat another bot" in table.post("/act", "next")[1]["error"]
        assert "no built-in" in table.post("/act", "seat", bot=str(bot))[1]["error"]
        write_bot(tmp_path, "slow", "def grand(view):\n    return True", "grand=grand")
        table.act("seat")
        assert "Partner calls Grand Tichu." in str(table.until_asked()["history"])


def test_a_bad_start_is_refused_and_nothing_is_lost(sit, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, running = sit(out="old"), sit()
    table.close()
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/mine.txt").touch()
    stored = {path: path.read_bytes() for path in table.folder.rglob("*.json")}
    for flags, reason in [
        ("--out new --against nerual", "Did you mean 'neural'?"),
        ("--out new --against greedy greedy greedy", "at most 2"),
        ("--out new --port 70000", "port"),
        (f"--out new --port {running.address.split(':')[2][:-1]}", "cannot be used"),
        ("--out notes", "neither an empty folder nor a table's"),
        ("--out old --port 0 --seed 9", "began with seed = 0"),
        ("--out old --port 0 --rules greek", "began with rules = official"),
    ]:
        assert main(["play", "--no-browser", *flags.split()]) == 2
        assert reason in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
    assert stored == {path: path.read_bytes() for path in stored}
    deal = table.folder / "deals/00001.json"
    for text in ("", deal.read_text().replace('"steps": []', '"steps": [[2, "wish", 3, 0]]')):
        deal.write_text(text)
        assert main(["play", "--out", "old", "--port", "0", "--no-browser"]) == 2
        assert "00001.json: damaged" in capsys.readouterr().err
