from hypothesis import given, settings, strategies as st

from pool_jobs import Squares
from tichu_sim.engine import heartbeat
from tichu_sim.workers.blame import CrashReports
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.messages import Died
from tichu_sim.workers.schedule import Schedule
from tichu_sim.workers.watchdog import POLL_SECONDS, Activity, Watchdog, WorkerState


def schedule_of(*stops):
    series = [Series(str(index), Squares(), stop) for index, stop in enumerate(stops)]
    return Schedule(series, [[range(stop)] for stop in stops], {})


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.integers(1, 200), min_size=1, max_size=4),
    st.sets(st.tuples(st.integers(0, 3), st.integers(0, 400)), max_size=3),
    st.integers(1, 5),
    st.randoms(use_true_random=True),
)
def test_whatever_the_timing_all_before_the_first_fault_is_played_once(pairs, bad, workers, chance):
    schedule = schedule_of(*(2 * count for count in pairs))
    everything = [(index, n) for index, count in enumerate(pairs) for n in range(2 * count)]
    played, faults = [], []
    while not schedule.is_over:
        while len(schedule.in_flight) < workers and schedule.next_ticket(1.0, workers):
            pass
        ticket = chance.choice(sorted(schedule.in_flight))
        assert ticket.first % 2 == ticket.count % 2 == 0
        numbers = [(ticket.index, ticket.first + offset) for offset in range(ticket.count)]
        if chance.random() < 0.1:
            schedule.retry(ticket)
        elif met := bad.intersection(numbers):
            faults.append(min(met))
            played += [number for number in numbers if number < min(met)]
            schedule.stop_at(ticket)
        else:
            played += numbers
            schedule.finish(ticket, ticket.count * chance.choice([1e-4, 0.01, 1]))
    first = min(bad.intersection(everything), default=(9, 0))
    assert min(faults, default=(9, 0)) == first
    assert sorted(n for n in played if n < first) == [n for n in everything if n < first]


def test_chunks_fit_each_series_speed_and_the_time_left_counts_the_slow_one():
    schedule, seconds_each, sizes = schedule_of(10**6, 1000), (1e-5, 0.1), ([], [])
    estimates = []
    while ticket := schedule.next_ticket(1.0, 1):
        sizes[ticket.index].append(ticket.count)
        schedule.finish(ticket, ticket.count * seconds_each[ticket.index])
        estimates.append(schedule.seconds_left())
    assert 99_000 < max(sizes[0]) <= 100_000 and 8 <= max(sizes[1]) <= 10
    assert 109 < estimates[3] < 110


def polls_until_overrun(watchdog, meanwhile=lambda: None):
    for polls in range(2000):
        meanwhile()
        if watchdog.poll():
            return polls
    return None


def test_only_a_question_that_stays_unanswered_overruns():
    state = WorkerState()
    state.reset()
    assert polls_until_overrun(Watchdog(state, 5)) is None

    def ask():
        state.heartbeat[heartbeat.QUESTIONS] += 1

    state.heartbeat[heartbeat.SEAT] = 3
    assert polls_until_overrun(Watchdog(state, 5), ask) is None
    assert 5 <= polls_until_overrun(Watchdog(state, 5)) * POLL_SECONDS < 5.3
    state.compiling(+1)
    assert polls_until_overrun(Watchdog(state, 5)) is None


def test_the_least_limit_outlasts_a_collection_of_numbas_many_objects():
    state = WorkerState()
    state.reset()
    state.heartbeat[heartbeat.SEAT] = 3
    watchdog = Watchdog(state, 0.01)
    assert not any(watchdog.poll(0.01) for _ in range(15))
    assert any(watchdog.poll(0.01) for _ in range(10))


def test_kills_from_outside_blame_nobody_until_one_repeats():
    crashes, specs = CrashReports(), ["a", "b"]

    def kill(chunk, deal):
        return crashes.judge(Died(Activity(3, deal, 4), "SIGKILL", False), "a-b", chunk, specs)

    assert not any(kill(chunk, chunk + 7) for chunk in range(0, 1000, 100))
    assert not kill(0, 8)
    assert (kill(0, 7).player, kill(0, 7).deal) == (1, 7)
