"""The tally's verdict is right although it is read after every deal."""

import numpy as np

from tichu_sim.play.standing import verdict


def test_a_person_as_good_as_the_bot_is_seldom_told_otherwise():
    tables = np.random.default_rng(0).normal(0, 200, (200, 60)).astype(int).tolist()
    told = [" ".join(verdict(leads[:count]) for count in range(2, 61)) for leads in tables]
    assert sum("better" in words for words in told) <= 0.05 * len(tables)
    assert sum("may still be luck" in words for words in told) > 0.15 * len(tables)


def test_a_lasting_lead_gets_its_verdict():
    assert [verdict([300, -100] * pairs) for pairs in (2, 10, 30)] == [
        "Too close to tell.",
        "You are ahead, but that may still be luck.",
        "You play better.",
    ]
    assert verdict([-300, 100] * 30) == "The bot plays better."
