"""The comparison that all the other tests rest on."""

import pytest

from released import comparing
from released.comparing import Correction, differences

RELEASED = {"rate": {"value": 1.0, "high": 1.12}, "rows": [1, None], "text": "a\nb", "ok": True}


def found(**changes):
    return list(differences("run", RELEASED, RELEASED | changes))


def test_new_keys_and_rounding_are_allowed():
    assert found(new=1, rate={"value": 1.0 + 1e-12, "high": 1.12, "low": 0.8}) == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rate": {"value": 1.0}}, "run/rate/high: is missing"),
        ({"rate": {"value": 1.00001, "high": 1.12}}, "run/rate/value: was 1.0, is 1.00001"),
        ({"rows": [1, None, 2]}, "run/rows: had 2 items, has 3"),
        ({"rows": [1, 0]}, "run/rows/1: was None, is 0"),
        ({"text": "a\nc"}, "run/text (line 2): was 'b', is 'c'"),
        ({"ok": 1}, "run/ok: was True, is 1"),
    ],
)
def test_any_other_change_is_named(changes, message):
    assert found(**changes) == [message]


def test_a_correction_allows_its_own_change_only(monkeypatch):
    bounded = Correction("a rate is at most 1", r".*/high", lambda old, new: new == min(old, 1))
    monkeypatch.setattr(comparing, "CORRECTIONS", [bounded])
    assert found(rate={"value": 1.0, "high": 1.0}) == []
    assert len(found(rate={"value": 0.9, "high": 0.9})) == 2
