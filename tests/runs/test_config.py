import codecs
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from running import write_bot
from tichu_sim import InputError, Rules, tournament
from tichu_sim.engine.rules import PRESETS
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.entries import Entry, labelled
from tichu_sim.runs.round_robin_settings import TournamentSettings
from tichu_sim.runs.settings import read_settings
from tichu_sim.runs.toml_files import MAX_CONFIG_BYTES

CONFIGS = Path(__file__).parents[2] / "configs"
CLEAN = """\
title = "Zürich café cup"
strategies = ["caller", { source = "greedy", name = "Jürg" }]
deals = 1000000
seed = 7

[rules]
preset = "greek"
wish = false
"""


def read(content, **options):
    path = Path("cup.toml")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(TournamentSettings, path, options)


def complaint(content, **options):
    with pytest.raises(InputError) as caught:
        read(content, **options)
    return str(caught.value)


def test_a_clean_config():
    cup = read(CLEAN)
    assert (cup.title, cup.deals, cup.games, cup.seed) == ("Zürich café cup", 10**6, None, 7)
    assert [(one.source, one.name) for one in cup.strategies] == [
        ("caller", None),
        ("greedy", "Jürg"),
    ]
    assert cup.rules == Rules(**vars(PRESETS["greek"]) | {"wish": False})


SAVED = {
    "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "trimmed": CLEAN.replace("\n\n", "\n").strip(),
    "blank lines": "\n \n" + CLEAN.replace("\n", " \n\t\n\n"),
    "keys in capitals": CLEAN.replace("deals", "DEALS")
    .replace("source", "Source")
    .replace("[rules]", "[Rules]")
    .replace("wish", "WISH"),
    "values in capitals": CLEAN.replace("caller", "CALLER")
    .replace("greek", "Greek")
    .replace("false", "False"),
    "pasted": CLEAN.replace('= "greek"', "=\xa0\u201cgreek\u201d"),
    "no quotes": CLEAN.replace('"greek"', "greek  # as at home"),
    **{
        count: CLEAN.replace("1000000", count)
        for count in ("1_000_000", "1e6", "1E6", "1M", '"1M"', "1m", "1000k", "1,000,000")
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_clean_result(way):
    assert read(SAVED[way]) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("deels = 10", "cup.toml: unknown key 'deels'. Did you mean 'deals'?"),
        (
            'strategies = ["random", "greedy", "calelr"]',
            "cup.toml: strategies[2]: unknown strategy 'calelr'. Did you mean 'caller'?",
        ),
        (
            'strategies = ["random", {source = "greedy", partner = {sorce = "x"}}]',
            "cup.toml: strategies[1].partner: unknown key 'sorce'. Did you mean 'source'?",
        ),
        ('strategies = ["random", "bot.py"]', "cup.toml: strategies[1]: no such strategy file"),
        ('strategies = ["random", 3]', "cup.toml: strategies[1]: a strategy is given by its name"),
        ('strategies = ["random"]', "at least two are needed"),
        ('strategies = "random"', "cup.toml: strategies: should be a list"),
        (f"strategies = {['random'] * 101}", "more than the limit of 100"),
        ('rules = "greak"', "cup.toml: rules: unknown rules 'greak'. Did you mean 'greek'?"),
        ("[rules]\nwsh = false", "cup.toml: rules: unknown house rule 'wsh'. Did you mean 'wish'?"),
        ("# nothing\n", "cup.toml: sets nothing"),
        ("deals = 10.000", "cup.toml: deals: 10.000 is ambiguous"),
        ("deals = 1,5M", "cup.toml: deals: '1,5M' is not a count"),
        ("deals = 2.5", "2.5 is not a whole number"),
        ("deals = 0", "outside the limits of 1 to 1,000,000,000,000"),
        ("deals = 1e400", "outside the limits"),
        ("deals = nan", "is not a count"),
        ("deals = true", "is not a number"),
        ("games = 1e10", "outside the limits of 1 to 1,000,000,000"),
        ("deals = 2\ngames = 2", "give deals or games, not both"),
        ("deals = 2\nDeals = 4", "the key 'deals' is given twice"),
        ("seed = -1", "cup.toml: seed: -1 is outside the limits"),
        ("start = 3", "start must be even"),
        ("time_limit = 0", "cup.toml: time_limit: should be greater than 0"),
        ("format = 2\nnovelty = 1", "it has format 2, and this tichu-sim reads format 1"),
        ("seed = 1\nstrategies = [random]", "line 2"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        (b"#" * (MAX_CONFIG_BYTES + 1), "larger than the limit"),
        (b"\x89PNG\0\0\0\x81", "not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_is_named_with_its_place(content, expected):
    assert expected in complaint(content)


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\me\bot.py", r"C:\temp\new.py", r"D:\my\bot.py", r"bots\new.PY", r"..\best.toml"],
)
def test_a_windows_path_in_double_quotes_is_blamed_on_its_backslashes(path):
    for entry in (f'"{path}"', f'{{source = "{path}"}}'):
        message = complaint(f'strategies = ["random", {entry}]')
        assert message.startswith("cup.toml: ") and "backslashes" in message


def test_escapes_that_are_meant_are_read():
    assert read(r'title = "Cup:\n\"C:\\temp\\new.py\""').title == 'Cup:\n"C:\\temp\\new.py"'
    assert read(r"title = 'C:\temp\new.py'").title == r"C:\temp\new.py"


@pytest.mark.parametrize(
    "content",
    [
        '[rules]\nphoenix_lead = "1.5"',
        '[rules]\nwish = "False"',
        "[rules]\nmahjong_points = '1'",
        'strategies = ["random", {source = "caller", params = {risk = "0.5"}}]',
    ],
)
def test_a_number_in_quotes_is_blamed_on_its_quotes(content):
    assert "Write it without the quotes." in complaint(content)


def test_options_override_the_config():
    cup = read(CLEAN, games="1k", rules="czech", strategies=["random", "random"], seed=0)
    assert (cup.deals, cup.games, cup.seed, cup.rules) == (None, 1000, 0, PRESETS["czech"])
    assert [one.source for one in cup.strategies] == ["random", "random"]
    assert cup.title == "Zürich café cup"


def test_an_odd_count_is_rounded_up_aloud(capsys):
    assert read("deals = 1001").deals == 1002
    assert "1,001 becomes 1,002" in capsys.readouterr().err


def test_paths_are_relative_to_the_file_that_names_them(tmp_path):
    (tmp_path / "cup/tuned").mkdir(parents=True)
    bot = write_bot(tmp_path / "cup", "bot", "def play(view): return 0")
    (tmp_path / "cup/tuned/best.toml").write_text('strategy = "../bot.py"\n[params]\nrisk = 0.25')
    (tmp_path / "cup/cup.toml").write_text(
        'strategies = ["bot.py", "tuned/best.toml", {source="bot.py", params="tuned/best.toml"}]'
    )
    entries = read_settings(TournamentSettings, "cup/cup.toml", {}).strategies
    assert [(one.source, one.name, one.params) for one in entries] == [
        (str(bot), None, {}),
        (str(bot), "best", {"risk": 0.25}),
        (str(bot), None, {"risk": 0.25}),
    ]


def test_another_strategys_parameter_file_is_refused():
    Path("best.toml").write_text('strategy = "caller"\n[params]')
    text = 'strategies = ["random", {source = "greedy", params = "best.toml"}]'
    assert "holds parameters for 'caller', not for 'greedy'" in complaint(text)


def test_every_entry_gets_a_name_of_its_own():
    random = Entry(source="random")
    entries = [
        random,
        random,
        Entry(source="x", name="random-2"),
        Entry(source="x", partner=random),
    ]
    names = [entry.name for entry in labelled(entries, {"x": "ex"})]
    assert names == ["random", "random-3", "random-2", "ex+random"]


def test_the_default_is_the_main_job_without_neural():
    default, main = (
        read_settings(TournamentSettings, None, {}),
        read_settings(TournamentSettings, CONFIGS / "round-robin.toml", {}),
    )
    *quick, slow = main.to_json()["strategies"]
    assert default.to_json() | {"title": main.title} == main.to_json() | {"strategies": quick}
    assert slow["source"].startswith("neural")
    assert default.deals * len(default.opponents) >= 1_000_000


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("name", ["quick", "cluster", "house-rules", *PRESETS])
def test_the_shipped_configs_play(name):
    path = CONFIGS / f"{name}.toml"
    shipped = read_settings(TournamentSettings, path, {})
    assert shipped.rules == PRESETS.get(name, shipped.rules)
    summary = tournament(path, **{shipped.unit: 2}, workers=0, progress=False).summary
    assert summary[shipped.unit] == 2 * len(shipped.opponents)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("0123456789_.,e+-kM \n", max_size=12), st.integers(1, 10**12))
def test_a_count_is_read_or_refused(text, number):
    assert parse_count(f"{number:,}") == parse_count(f"{number:_}") == number
    try:
        assert 1 <= parse_count(text) <= 10**12
    except InputError as error:
        assert str(error)
