from tichu_sim.workers import progress


def show():
    meter = progress.Meter(is_shown=True)
    meter.start()
    meter.wait_for("Compiling [red]bot\x1b[2J")
    meter.begin(done=1000, total=4000, unit="deals")
    meter.advance(1000, took=20.0, seconds_left=65, label="Playing")
    meter.close()


def test_a_pipe_gets_plain_lines(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    show()
    assert capsys.readouterr() == (
        "",
        "Compiling [red]bot\\x1b[2J...\n"
        "Playing: 50% of 4,000, 50 deals/s, 0:01:05 left\n"
        "Played 1,000 deals in 20.0 s (50 deals/s).\n",
    )


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}.items():
        monkeypatch.setenv(name, value)
    show()
    printed, said = capsys.readouterr()
    assert not printed and "━" in said and "50% of 4,000, 50 deals/s, 0:01:05 left" in said
