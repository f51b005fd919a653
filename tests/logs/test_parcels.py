import pickle

import pytest

import tichu_sim as ts
from reference.logs import NAMES, random_log
from scripted_logs import judge_all, script
from tichu_sim.engine.position import DealRecord
from tichu_sim.logs import log_files, spreading
from tichu_sim.logs.judging import STATUSES, judge_parcels
from tichu_sim.logs.log_files import EmptyLog, Parcel, Unread, cut_logs
from tichu_sim.logs.spreading import map_parcels
from tichu_sim.workers.pool import Pool


def mixed_log():
    abandoned = random_log(0).partition("Schupfen:")[0]
    unopened = "".join(random_log(1).splitlines(keepends=True)[30:])
    return f"{abandoned}{random_log(1)}{unopened}{script('(1): S2')}{random_log(2)}{script('')}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Logs that make many parcels, and several rounds of batches."""
    monkeypatch.setattr(log_files, "_PARCEL_SIZE", 3000)
    monkeypatch.setattr(spreading, "_BATCH_SIZE", 5000)
    for name, text in {"a": mixed_log() * 20, "b": "", "c": "prose", "d": random_log(3)}.items():
        (tmp_path / f"{name}.tch").write_bytes(text.encode())
    return tmp_path


def test_parcels_are_judged_without_their_file_as_the_whole_log_is(folder):
    parcels = pickle.loads(pickle.dumps(list(cut_logs(folder / "a.tch"))))
    (folder / "a.tch").unlink()
    judged, whole = judge_parcels(parcels), judge_all(mixed_log() * 20)
    assert len(parcels) > 20
    assert judged.files == [str(folder / "a.tch")] * 100
    assert judged.numbers.tolist() == list(range(1, 101))
    assert [STATUSES[status] for status in judged.statuses] == [deal.status for deal in whole]
    assert judged.is_finished.tolist() == [True, False, False, True, False] * 20
    assert judged.names[0] == NAMES
    for final, deal in zip(judged.deals, whole, strict=True):
        if deal.record is None:
            assert not any(final.tobytes())
        else:
            assert DealRecord.of(final, ts.Rules()) == deal.record


def test_a_logged_deal_ends_in_the_record_that_playing_it_leaves(folder):
    *_, (position, _) = judge_all(random_log(3))[0].record.steps()
    (final,) = judge_parcels(cut_logs(folder / "d.tch")).deals
    assert final["table"] == position.deal["table"]
    assert all((final[name] == position.deal[name]).all() for name in ("hands", "gifts", "score"))


def test_results_come_in_order_with_the_notes_on_files(folder):
    with Pool(0, progress=False) as pool:
        found = list(map_parcels(pool, judge_parcels, cut_logs(folder)))
    notes = [one for one in found if isinstance(one, Unread | EmptyLog)]
    numbers = [number for one in found if hasattr(one, "numbers") for number in one.numbers]
    assert numbers == [*range(1, 101), 1]
    assert [type(note) for note in notes] == [EmptyLog, Unread]


def test_an_endless_stream_is_read_only_a_round_or_two_ahead():
    def endless():
        nonlocal taken
        while True:
            taken += 1
            yield Parcel("a.tch", (), spreading._BATCH_SIZE)

    taken = 0
    with Pool(0, progress=False) as pool:
        for done, _ in zip(range(200), map_parcels(pool, len, endless()), strict=False):
            assert taken - done <= 2 * spreading._ROUND


def test_workers_give_the_same_summary(folder):
    here = ts.replay(folder).summary
    assert ts.replay(folder, workers=2).summary == here
    assert (here["counts"]["ok"], here["restarts"]) == (41, 20)
