"""Compiled code is never taken from the cache after an edit to what it was compiled from."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tichu_sim
from bot_folders import write_files
from running import write_bot
from tichu_sim.jit import fingerprint

SOURCE = Path(tichu_sim.__file__).parent
ROOTS = [SOURCE.parent.joinpath(*root.split(".")) for root in fingerprint.ROOTS]
FOLDERS = {file.parent.relative_to(SOURCE) for root in ROOTS for file in root.rglob("*.py")}


def test_the_roots_hold_the_plumbing_the_engine_and_the_view():
    assert {Path("jit"), Path("engine"), Path("engine/view")} <= FOLDERS


@pytest.mark.parametrize("folder", sorted(FOLDERS), ids=str)
def test_an_edit_to_any_file_of_a_root_is_noticed(tmp_path, monkeypatch, folder):
    copy = tmp_path / SOURCE.name
    for root in ROOTS:
        shutil.copytree(root, copy / root.relative_to(SOURCE))
    monkeypatch.setattr(fingerprint, "__file__", str(copy / "jit/fingerprint.py"))
    digest = fingerprint.engine_digest.__wrapped__
    seen = {digest()}
    assert seen == {fingerprint.engine_digest()}
    for file in (copy / folder).glob("*.py"):
        file.write_text(file.read_text() + "# edited\n")
        assert digest() not in seen, file
        seen.add(digest())


@pytest.mark.parametrize(
    ("decorator", "call"),
    [
        ("overload(stubs.bold)", "stubs.bold(view.hand)"),
        ("overload(np.iterable)", "np.iterable(view.hand)"),
        ("overload_method(types.Integer, 'is_bold')", "view.hand.is_bold()"),
    ],
)
def test_an_edit_to_a_librarys_overload_is_noticed(tmp_path, decorator, call):
    library = f"""
    import numpy as np, stubs
    from numba import types
    from numba.extending import overload, overload_method
    @{decorator}
    def _(hand): return lambda hand: ANSWER
    """
    body = f"import numpy as np, overloads, stubs\n@njit\ndef grand(view): return {call}"
    write_bot(tmp_path, "bot", body, "grand=grand")
    script = (
        f"import sys; sys.path += [{str(tmp_path / 'site-packages')!r}, *{sys.path!r}]\n"
        "from seats import lineup; print(lineup('bot.py').play_deals(0, 1)['call'].any())"
    )
    for answer in ("False", "True"):
        files = {
            "stubs.py": "def bold(hand): ...",
            "overloads.py": library.replace("ANSWER", answer),
        }
        write_files(tmp_path / "site-packages", files)
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{answer}\n"
