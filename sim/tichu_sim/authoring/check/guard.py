"""One watched process for a strategy, as a pool has for each worker, but without starting Ray."""

import pickle
import uuid

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.text import notice
from tichu_sim.workers import messages
from tichu_sim.workers.blame import fault_at
from tichu_sim.workers.jobs import Fault, Job, T, WorkersFailed
from tichu_sim.workers.supervisors import ProcessWorker


class Guard:
    def __init__(self, time_limit: float, progress: bool) -> None:
        self._worker = ProcessWorker(messages.Surroundings.of_this_process())
        self._briefing = messages.Briefing(uuid.uuid4().hex, __version__, time_limit)
        self._tells_of_compiling = progress
        self.has_lost_a_process = False

    def run(self, job: Job[T], count: int = 1) -> T:
        """The job's result. It raises a Fault, or an InputError if the strategy does not load."""
        outcome = self._worker.take(messages.Order(pickle.dumps(job), 0, count), self._briefing)
        if isinstance(outcome, messages.Busy):
            if self._tells_of_compiling:
                notice("Compiling (only the first time, and after an edit)...")
            self._tells_of_compiling = False
            outcome = self._worker.wait()
        self.has_lost_a_process |= isinstance(outcome, messages.Hung | messages.Died)
        if isinstance(outcome, messages.Done):
            return pickle.loads(outcome.value)
        raise _error_in(outcome, job)

    def close(self) -> None:
        """End the process. The next job gets a fresh one."""
        self._worker.close()


def _error_in(outcome: messages.Outcome, job: Job[T]) -> Exception:
    if isinstance(outcome, Fault):
        return outcome
    if isinstance(outcome, messages.Hung | messages.Died) and outcome.activity is not None:
        return fault_at(outcome.activity, job.specs, outcome.complaint)
    if isinstance(outcome, messages.Refused):
        return InputError(outcome.message)
    if isinstance(outcome, messages.Crashed):
        return RuntimeError(f"the check failed in its process:\n{outcome.traceback}")
    return WorkersFailed(f"the check's process ended, with no strategy to blame: {outcome}")
