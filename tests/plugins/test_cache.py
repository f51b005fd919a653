import os

from tichu_sim.jit import cache
from tichu_sim.jit.dispatcher import kernel


def doubled(number):
    return 2 * number


def tripled(number):
    return 3 * number


def test_the_code_used_longest_ago_makes_room(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    assert kernel(doubled)(4) == 8
    [used] = tmp_path.iterdir()
    os.utime(used, (1, 1))
    for age, name in enumerate(("oldest.code", "newer.code", "notes.txt"), 2):
        (tmp_path / name).write_bytes(bytes(1000))
        os.utime(tmp_path / name, (age, age))
    assert kernel(doubled)(5) == 10  # loaded, and so the newest

    monkeypatch.setattr(cache, "MOST_BYTES", used.stat().st_size + 1500)
    cache._make_room.cache_clear()
    assert kernel(tripled)(4) == 12
    left = {path.name.partition("-")[0] for path in tmp_path.iterdir()}
    assert left == {"doubled", "tripled", "newer.code", "notes.txt"}
