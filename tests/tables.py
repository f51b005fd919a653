"""What the tests of `play` share: a table that is served, and a person who likes rare plays."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tichu_sim.engine import keys
from tichu_sim.engine.cards import DRAGON, MAHJONG, PHOENIX
from tichu_sim.engine.notation import format_cards, parse_groups
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.play.deal import Start


class Client:
    """Asks as the page does, and keeps every byte of the answers."""

    def __init__(self, address):
        self.address, self.heard = address, []

    def ask(self, path, body=None, **headers):
        connection = HTTPConnection(urlsplit(self.address).netloc, timeout=600)
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        method = "GET" if body is None else "POST"
        connection.request(method, path, sent, {"content-type": "application/json"} | named)
        answer = connection.getresponse()
        self.heard.append(text := answer.read().decode())
        connection.close()
        is_json = answer.getheader("content-type") == "application/json"
        return answer.status, json.loads(text) if is_json else text

    @property
    def screen(self):
        return self.ask("/screen")[1]

    def post(self, path, do, **action):
        return self.ask(path, {"at": self.screen["at"], "do": do, **action})

    def act(self, do, **action):
        status, screen = self.post("/act", do, **action)
        assert status == 200, screen
        return screen

    def until_asked(self):
        screen = self.screen
        while not (screen["ask"] or screen["end"] or screen["failed"]):
            screen = self.act("next")
        return screen

    def decide_simply(self):
        """No call, the three lowest cards as gifts, and a pass or else the lowest legal single."""
        screen = self.until_asked()
        if (ask := screen["ask"]) is None:
            return screen
        if ask["kind"] == "exchange":
            return self.act("exchange", cards=hand_in(screen)[:3])
        if ask["kind"] in ("grand", "wish", "gift"):
            return self.act(ask["kind"], value=ask["options"][-1][0])
        tries = [[], *([name] for name in hand_in(screen)), *ask["bombs"]]
        answers = (self.post("/act", "play", cards=cards) for cards in tries)
        return next(screen for status, screen in answers if status == 200)

    def finish_deal(self):
        while not (screen := self.decide_simply())["end"] and not screen["failed"]:
            pass
        return screen


def hand_in(screen):
    return [name for name, _, _ in screen["states"][screen["frames"][-1]["seats"][0]]["hand"]]


def dealt(*hands, rules=Rules()):  # noqa: B008
    """A deal of these hands, of which the first eight cards named come first."""
    cards = parse_groups([part for hand in hands for part in _halves(hand)])
    eight, six = cards[::2], cards[1::2]
    fourteen = tuple(a | b for a, b in zip(eight, six, strict=True))
    return Start(DealRecord(rules, tuple(eight), fourteen, 0, (0, 0)), seed=0, number=0)


def _halves(hand):
    return " ".join(hand.split()[:8]), " ".join(hand.split()[8:])


def rarest_play(position):
    """A bomb out of turn, a Phoenix read low, the Mahjong, the Dragon, a long play."""

    def rarity(play):
        cards, key = play
        is_bomb = keys.kind_of(key) == keys.BOMB
        return (
            is_bomb and position.plays()[0][0] == 0,
            cards and key != position.readings(cards)[0],
            cards & MAHJONG,
            cards & DRAGON,
            not is_bomb and not cards & PHOENIX and cards.bit_count(),
            cards != 0,
            -key,
        )

    cards, key = max(position.plays(), key=rarity)
    return format_cards(cards).split(), key
