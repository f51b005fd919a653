"""A program is a strategy like any other."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest

import tichu_sim as ts
from bot_folders import write_files
from manual import examples
from running import play, survivors, write_bot
from seats import at_random, everything_in, lead, lineup
from small_programs import entry_of, started, write_program
from tichu_sim.cli.main import main
from tichu_sim.engine.state import HOOK_NAMES
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.programs.command import Command
from tichu_sim.workers.bundles import pack

pytestmark = pytest.mark.usefixtures("no_figures")
LOGGING = "log.write(line); log.flush()", "log = open('questions', 'w')"


def test_the_javascript_starter_passes_check_and_beats_random(capsys):
    assert shutil.which("node"), "install Node.js to run this test"
    assert main(["new", "bots/starter", "--language", "js"]) == 0
    assert "tichu-sim check bots/starter.toml" in capsys.readouterr().out
    found = ts.check("bots/starter.toml", deals=100, progress=False)
    assert found.passed and found.keeps_seats_apart and found.strategy == "starter"
    assert {row["hook"] for row in found.hooks if row["runs_as"] == "program"} == {"play"}
    assert lead(started("bots/starter.toml"), "random", 300) > 0


def test_new_writes_both_files_or_neither():
    Path("bot.toml").write_text("mine")
    with pytest.raises(ts.InputError, match=r"bot\.toml: exists"):
        ts.new("bot", language="js")
    with pytest.raises(ts.InputError, match="no starter in 'rust'"):
        ts.new("bot", language="rust")
    assert [path.name for path in Path().iterdir()] == ["bot.toml"]
    assert ts.new("other.js") == Path("other.toml") and Path("other.js").exists()


def as_question(view):
    """What the protocol should say of a view, by way of the view's Python side."""

    def names(cards):
        return ts.format_cards(cards).split()

    def spelled(play):
        return {"kind": play.kind, "rank": play.rank, "cards": names(play.cards)}

    facts = everything_in(view)
    for name in ("params", "memory", "weights", "played"):
        del facts[name]
    facts |= {name: names(facts[name]) for name in ("hand", "unseen", "trick")}
    facts |= {k: [ts.format_cards(c) or None for c in facts[k]] for k in ("gave", "received")}
    history = [[str(e.seat), e.kind, f"{e.rank:g}", *names(e.cards)] for e in view.history]
    facts |= {"top": spelled(view.top), "plays": list(map(spelled, view.plays))}
    facts |= {"history": list(map(" ".join, history)), "rules": view.rules._asdict()}
    return json.loads(json.dumps(facts))


@pytest.mark.parametrize("rules", [ts.Rules(), ts.Rules(phoenix_lead=0.5, full_house="both")])
def test_a_question_holds_what_the_view_does_and_no_more(rules):
    bot, expected = started(write_program("bot", *LOGGING)), []

    def look(view, hook):
        expected.append({"ask": hook, **as_question(view)})
        bot.program.hooks[hook](view)

    lineup(at_random(look), rules=rules).play_games(0, 2, 6)
    asked = list(map(json.loads, Path("questions").read_text().splitlines()))
    assert {one["ask"] for one in asked} == set(HOOK_NAMES) and len(asked) == len(expected)
    assert len({one["seed"] for one in asked}) == len(asked)
    for number, (question, facts) in enumerate(zip(asked, expected, strict=True), 1):
        indices = list(range(len(facts["plays"])))
        legal = {"exchange": facts["hand"], "play": indices, "bomb": indices, "gift": [1, 3]}
        legal = (legal | {"wish": [0, *range(2, 15)]}).get(facts["ask"], [False, True])
        assert 0 <= question.pop("seed") < 2**31
        assert question == facts | {"id": number, "legal": legal, "notes": None}


def test_notes_come_back_to_the_same_seat_in_the_same_deal():
    deed = """
    if q["ask"] == "grand":
        assert q["notes"] is None
        reply["notes"] = {"eight": q["hand"]}
    elif q["ask"] == "exchange":
        assert set(q["notes"]["eight"]) < set(q["hand"])
        reply["notes"] = answer
    elif q["exchanged"]:
        assert q["notes"] == q["gave"][1:]
    """
    plain = lineup(started(write_program("plain"))).play_deals(0, 10)
    assert np.array_equal(lineup(started(write_program("bot", deed))).play_deals(0, 10), plain)


def test_a_run_is_stored_shown_exported_resumed_and_moved(tmp_path):
    ts.new("club/bots/starter", language="js")
    Path("club/cup.toml").write_text(
        'strategies = [{ command = ["node", "bots/starter.js"] }, "random"]'
    )
    of_other_tests = psutil.Process().children()
    whole = ts.tournament("club/cup.toml", deals=30, workers=0, out="club/run", progress=False)
    assert whole.strategies["name"].tolist() == ["starter", "random"]
    assert not survivors(set(psutil.Process().children()) - set(of_other_tests))
    page = Path("club/run/report.html").read_text()
    assert "node starter.js" in page and str(tmp_path) not in page
    rows = whole.deals
    Path("club").rename("moved")
    max(Path("moved/run/chunks").glob("*/*")).unlink()
    assert ts.resume("moved/run", workers=0, progress=False).deals.equals(rows)
    assert main(["show", "moved/run", "--deal", "3"]) == 0
    ts.export("moved/run", out="deals.tch")
    assert main(["replay", "deals.tch"]) == 0
    again = ts.tournament("moved/run/config.toml", workers=0, out="again", progress=False)
    assert again.deals.equals(rows)


def test_a_match_with_a_program_on_a_base():
    entry = write_program("bot", "reply['answer'] = False", hooks=["grand"]) | {"base": "greedy"}
    results = ts.match(entry, "random", deals=500, workers=0, out="match", progress=False)
    assert results.summary["match"]["verdict"] == "a_better"
    stored = json.loads(Path("match/run.json").read_text())["settings"]["strategies"][0]
    assert stored["borrows"] == {"greedy": 1}
    mine, its = (lineup(one).play_deals(0, 9) for one in (started(entry), "greedy"))
    assert np.array_equal(mine, its)


MANY_FILES = {
    "run.sh": "#!/bin/sh\nexec node src/main.js depth.txt",
    "depth.txt": "1",
    "book/a.dat": "1",
    "src/brain.js": "exports.bold = true;",
    "src/main.js": """
    const fs = require("fs"), { bold } = require("./brain");
    fs.readFileSync(process.argv[2]), fs.readdirSync("book");
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id } = JSON.parse(line);
      console.log(JSON.stringify(id ? { id, answer: bold } : { protocol: 1, hooks: ["grand"] }));
    });
    """,
    "bot.toml": 'command = ["./run.sh"]\nfiles = ["book/*"]',
}


@pytest.fixture
def many_files():
    write_files("bot", MANY_FILES)
    Path("bot/run.sh").chmod(0o755)
    return "bot/bot.toml"


def test_its_files_travel_to_a_node_that_lacks_them(many_files, tmp_path):
    spec = entry_of(many_files).spec
    bundle = pack(spec)[spec.source]
    assert bundle.digests.keys() == {"run.sh", "src/main.js", "src/brain.js", "book/a.dat"}
    shutil.rmtree("bot")
    copy = bundle.locate(tmp_path / "shelf")
    assert Command.of(copy).folder.is_relative_to(tmp_path / "shelf")
    assert lineup(copy).play_deals(0, 2)["call"].all()


def test_a_run_refuses_to_go_on_after_an_edit(many_files):
    play("cup", [many_files, "random"], deals=2)
    Path("bot/src/brain.js").write_text("exports.bold = false;")
    with pytest.raises(ts.InputError, match=r"src/brain\.js differs.* near /\S*/bot, or start"):
        ts.extend("cup", deals=4, workers=0)


@pytest.mark.parametrize("file", ["bot.go", "Bot.java", "bot.dart"])
def test_source_that_a_command_runs_counts_as_its_code(file):
    Path(file).write_text("main")
    spec = entry_of({"command": ["language", "run", file]}).spec
    assert pack(spec)[spec.source].digests.keys() == {file}


def test_code_that_is_named_in_full_travels_too(tmp_path):
    Path("elsewhere").mkdir()
    *python, script = write_program("elsewhere/bot")["command"]
    source = entry_of({"command": [*python, tmp_path / script]}).source
    bundle = pack(PlayerSpec(source))[source]
    shutil.rmtree("elsewhere")
    assert len(lineup(bundle.locate(tmp_path / "shelf")).play_deals(0, 1)) == 1


def test_a_program_cannot_play_rollouts(tmp_path):
    thinker = write_bot(tmp_path, "thinker", "", "player='greedy'")
    with pytest.raises(
        ts.InputError, match=r"bot cannot play the rollouts of thinker: .*thousands"
    ):
        play("cup", [{"source": thinker, "player": write_program("bot")}, "random"])


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": "node bot.js"}, r'as in command = \["node", "bot.js"\]'),
        ({"command": []}, "a list of words"),
        ({"command": ["node", 3]}, "a list of words"),
        ({"command": ["x" * 20_000]}, "longer than the limit"),
        ({"comand": ["node"]}, "Did you mean 'command'"),
        ({"command": ["node"], "source": "greedy"}, "not both"),
        ({"command": ["node bot.js"]}, "Put each word"),
        ({"command": ["no-such-interpreter"]}, "cannot start 'no-such-interpreter'"),
        ({"command": ["bot.js"]}, r"write '\./bot\.js'"),
        ({"command": ["./bot.js"]}, "Make it executable"),
        ({"command": ["node", "bot.js"], "files": ["*.bin"]}, "no file matches"),
        ({"command": ["node", "bot.js"], "params": {"risk": 1}}, "no parameter 'risk'"),
        ("bot.js", r"named by a \.toml file"),
        ("./bot.js", r"named by a \.toml file"),
    ],
)
def test_a_bad_entry_is_refused(entry, message):
    ts.new("bot", language="js")
    with pytest.raises(ts.InputError, match=message):
        play("cup", [entry, "random"])


def test_the_docs_conversation_is_a_real_one():
    [text] = examples("docs/protocol.md", "text")
    lines = re.findall(r"^([<>]) (.*(?:\n  .*)*)", text, re.MULTILINE)
    asked, told = ([json.loads(one) for way, one in lines if way == mark] for mark in "><")
    Path("bot.js").write_text(examples("docs/protocol.md", "js")[0])
    sent = "".join(f"{json.dumps(one)}\n" for one in asked)
    done = subprocess.run(["node", "bot.js"], input=sent, capture_output=True, text=True)
    assert list(map(json.loads, done.stdout.splitlines())) == told
    logging = {"command": ["sh", "-c", "tee questions | node bot.js"]}
    lineup(started(logging), "greedy@1", seed=0).play_deals(0, 1)
    real = list(map(json.loads, Path("questions").read_text().splitlines()))
    assert all(one in real for one in asked)
