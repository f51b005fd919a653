"""A hint says what `analyze` says."""

import tichu_sim as ts
from tichu_sim.play import hints
from tichu_sim.studies.playouts.wording import cells


def test_a_hint_is_the_analysis_of_that_move(sit):
    table = sit()
    while not (screen := table.until_asked())["ask"].get("may_play"):
        table.decide_simply()
    call, note = table.post("/hint", "play")[1]["notes"]
    move = 1 + max(one["move"] or 0 for one in screen["history"])
    table.finish_deal()
    options = {"deal": 1, "move": move, "progress": False, **hints.ANALYSIS}
    rows = ts.analyze(table.folder / "game-1.tch", **options).summary["choices"][:4]
    shown = [(one["label"] or " ".join(one["cards"]), one["worth"]) for one in note["choices"]]
    worths = cells([row["points"] for row in rows], signed=True)
    assert len(rows) > 1
    assert shown[:4] == list(zip([row["choice"] for row in rows], worths, strict=True))
    doubt = "Too close to tell: the first may lead by luck alone. " * (
        rows[1]["verdict"] == "close"
    )
    assert note["text"] == f"{doubt}Played out by heuristic, with a second opinion by neural@1."
    assert call["text"].startswith("Too close to tell: Tichu gains")
    assert call["text"].endswith("A second opinion, by neural@1, agrees.")


def test_near_the_target_a_hint_goes_by_the_game(sit):
    table = sit(rules={"target_score": 300})
    [note] = table.post("/hint", "grand")[1]["notes"]
    assert "the chance to win the game" in note["text"]


def test_only_a_hint_that_comes_in_time_counts(sit, monkeypatch):
    table = sit()
    with monkeypatch.context() as patch:
        patch.setattr(hints, "hint", lambda *_: [table.act("grand", value=0)][:0])
        assert table.post("/hint", "grand")[0] == 409
    assert not table.sitting.deals[0].has_hints
    table.until_asked()
    assert table.post("/hint", "exchange")[0] == 200 and table.sitting.deals[0].has_hints


def remarks(verdicts, seconds, reach):
    def around(value, reach):
        return {"value": value, "low": value - reach, "high": value + reach}

    def rows(verdicts):
        return [
            {
                "choice": f"wish for {place + 2}",
                "verdict": verdict,
                "points": around(50 - 10 * place, reach),
                "points_behind": around(10 * place, reach / 4),
                "behind": around(10 * place, reach / 2) if place else None,
            }
            for place, verdict in enumerate(verdicts.split())
        ]

    second = {"strategy": "B", "choices": rows(seconds)}
    summary = {"strategy": "A", "choices": rows(verdicts), "second": second}
    note = hints._note(summary | {"measure": "points", "exact": not reach}, "choices")
    return [f"{one.label}: {one.worth}, {one.remark}" for one in note.choices]


def test_a_hint_shows_the_interval_of_its_verdict_and_where_the_second_opinion_differs():
    own, second = "best close worse worse worse worse", "worse close worse close worse best"
    assert remarks(own, second, reach=24) == [
        "wish for 2: +50 ±24, did best; but B finds it worse",
        "wish for 3: +40 ±24, too close to tell",
        "wish for 4: +30 ±24, worse by 20 ±12",
        "wish for 5: +20 ±24, worse by 30 ±12",
        "wish for 7: +0 ±24, worse by 50 ±12; but B finds it best",
    ]


def test_an_exact_hint_has_no_interval():
    assert remarks("best close worse", "best close worse", reach=0) == [
        "wish for 2: +50.0, best",
        "wish for 3: +40.0, about the same",
        "wish for 4: +30.0, worse by 20.0",
    ]
