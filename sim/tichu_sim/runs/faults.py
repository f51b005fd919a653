"""What a run records of a strategy's failure."""

from typing import Any, NotRequired, TypedDict

from tichu_sim.plugins.versions import unversioned
from tichu_sim.workers.jobs import Fault

_LONGEST_REASON = 2000


class FaultRecord(TypedDict):
    """Runs of format 1 may lack any key but the reason."""

    reason: str
    name: NotRequired[str]
    source: NotRequired[str]
    hook: NotRequired[str | None]
    deal: NotRequired[int | None]
    seat: NotRequired[int | None]
    pairing: NotRequired[list[str] | None]
    trial: NotRequired[dict[str, Any]]  # what a kind of run needs to repeat it
    command: NotRequired[str | None]  # repeats it


def fault_record(fault: Fault, name: str, source: str) -> FaultRecord:
    return {
        "reason": fault.reason[:_LONGEST_REASON],
        "name": name,
        "source": unversioned(source),
        "hook": fault.hook,
        "deal": fault.deal,
        "seat": None if fault.deal is None else fault.player,
    }


def sentence(opening: str, reason: str) -> str:
    return f"{opening} {' '.join(reason.split()).removesuffix('.')}."


def disqualification(name: str, fault: FaultRecord, verb: str = "was") -> str:
    where = "" if fault.get("deal") is None else f" on deal {fault['deal']}"
    return sentence(f"{name} {verb} disqualified{where}:", fault["reason"])
