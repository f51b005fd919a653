import csv
import json
from pathlib import Path

import pytest

import tichu_sim as ts
from reference.logs import random_log
from scripted_logs import script
from tichu_sim.cli.main import main
from tichu_sim.logs.narrator import narrate
from tichu_sim.studies.replay.run import replay_each

SHARED_LOGS = Path(__file__).parents[3] / "shared" / "bsw-logs"
needs_shared_logs = pytest.mark.skipif(
    not SHARED_LOGS.is_dir(), reason="the BrettspielWelt logs are not here"
)


def run(capsys, *arguments):
    status = main(["replay", *map(str, arguments)])
    return status, *capsys.readouterr()


@needs_shared_logs
def test_peoples_deals_are_legal_and_get_their_correct_scores(capsys):
    status, out, _ = run(capsys, SHARED_LOGS, "--json")
    with (SHARED_LOGS / "scores.csv").open() as file:
        _, *rows = csv.reader(file)
    expected = [
        (name, int(deal), "ok" if s[:2] == s[2:] else "score_differs", *map(int, s))
        for name, deal, *s in rows
    ]
    found = [
        (Path(deal["file"]).name, deal["deal"], deal["status"], *deal["logged"], *deal["score"])
        for deal in json.loads(out)["deals"]
    ]
    assert (status, len(found)) == (0, 105)
    assert found == expected


@needs_shared_logs
def test_peoples_deals_are_told_again_line_for_line_as_the_server_did():
    def lines(logged):
        moves = [(a.verb, a.seat, sorted(a.cards), a.rank) for a in logged.actions]
        once = [
            move for at, move in enumerate(moves) if move[0] != "tichu" or move not in moves[:at]
        ]
        return once, logged.bomb_holders

    for deal in replay_each(SHARED_LOGS):
        assert lines(narrate(deal.record, deal.names)) == lines(deal.logged)
        *_, (position, _) = deal.record.steps()
        assert position.record() == deal.record


@pytest.fixture
def mixed(tmp_path):
    text = random_log(0) + script("(1): S2") + random_log(1) + script("(0): R2")
    (tmp_path / "mixed.tch").write_bytes(text.encode())
    return tmp_path / "mixed.tch"


def test_one_bad_deal_is_named_and_the_rest_are_judged(mixed, capsys):
    status, out, _ = run(capsys, mixed)
    line = random_log(0).count("\n") + 17
    assert status == 1
    assert f"{mixed}:{line}: deal 2 is illegal:\n    seat 1 plays, but it is seat 0's turn." in out
    assert "4 deals in 1 file: 2 ok, 1 illegal, 1 incomplete." in out


def test_python_gets_the_same_as_a_data_frame(mixed, capsys):
    results = ts.replay(mixed)
    assert results.summary == json.loads(run(capsys, mixed, "--json")[1])
    assert list(results.deals["status"]) == ["ok", "illegal", "ok", "incomplete"]
    assert list(results.deals["score_a"].isna()) == [False, True, False, True]
    assert results.deals["score_b"].equals(results.deals["logged_b"])


def test_an_incomplete_deal_or_an_empty_file_is_no_failure(tmp_path, capsys):
    (tmp_path / "empty.tch").touch()
    assert run(capsys, tmp_path)[:2] == (0, "No deals.\n1 empty file passed over.\n")
    assert ts.replay(tmp_path).deals.empty
    (tmp_path / "cut.tch").write_text(script("(0): R2"))
    assert run(capsys, tmp_path)[0] == 0


def test_a_bad_file_fails_the_command_but_not_the_folder(tmp_path, capsys):
    (tmp_path / "a.tch").write_text("Dear diary")
    (tmp_path / "b.tch").write_bytes(random_log(0).encode())
    status, out, _ = run(capsys, tmp_path, "--json")
    summary = json.loads(out)
    assert (status, summary["counts"]["ok"]) == (1, 1)
    assert [unread["file"] for unread in summary["unread"]] == [str(tmp_path / "a.tch")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.tch"], "missing.tch: no such file"),
        (["prose.tch"], "prose.tch: not a BrettspielWelt log"),
        (["prose.tch", "--rules", "grek"], "Did you mean 'greek'?"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prose.tch").write_text("Dear diary")
    status, out, error = run(capsys, *arguments, "--json")
    assert (status, out) == (2, "")
    assert cause in error


def test_what_a_log_holds_stays_text_in_the_terminal(tmp_path, capsys):
    (tmp_path / "[red]\x1b[2J.tch").write_text(script("[bold]\x1b[31m; 0"))
    out = run(capsys, tmp_path)[1]
    assert "\x1b" not in out
    assert "[red]" in out
    assert "[bold]" in out


def test_a_file_name_in_no_encoding_is_still_reported(tmp_path, capsys):
    try:
        (tmp_path / "j\udce4ger.tch").write_text(script("0"))
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only valid names")
    assert "ger.tch:17" in run(capsys, tmp_path)[1]
    assert ts.replay(tmp_path).deals["file"][0].endswith("ger.tch")
