"""What a run records of a strategy's failure."""

from typing import Any, NotRequired, TypedDict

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
    where: NotRequired[str]  # the deal, and whatever else tells when it happened, in words
    pairing: NotRequired[list[str] | None]
    trial: NotRequired[dict[str, Any]]  # what a kind of run needs to repeat it
    command: NotRequired[str | None]  # repeats it


def fault_record(fault: Fault, name: str, source: str) -> FaultRecord:
    return {
        "reason": fault.reason[:_LONGEST_REASON],
        "name": name,
        "source": source,
        "hook": fault.hook,
        "deal": fault.deal,
        "seat": None if fault.deal is None else fault.player,
        "where": "" if fault.deal is None else f"on deal {fault.deal}",
    }


def told(fault: FaultRecord, verb: str = "failed") -> str:
    """In a sentence."""
    deal, reason = fault.get("deal"), " ".join(fault["reason"].split()).removesuffix(".")
    if "name" in fault and deal is None and verb == "failed":
        return f"{fault['name']} {reason}."  # such as "hung for 30 s while it was being loaded"
    where = fault.get("where", "" if deal is None else f"on deal {deal}")
    return f"{fault.get('name', 'A strategy')} {verb} {where}".rstrip() + f": {reason}."
