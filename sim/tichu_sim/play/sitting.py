"""The games played at one table: whose decision it is, and what follows from each request."""

import threading
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.play import hints, screen
from tichu_sim.play.bots import TurnJob, TwinJob, shuffled
from tichu_sim.play.choices import Action, names_of, plays_of, step_for
from tichu_sim.play.deal import ME, LiveDeal, Step
from tichu_sim.play.folder import SIDES, SavedDeal, TableFolder
from tichu_sim.play.processes import Processes
from tichu_sim.play.settings import PlaySettings
from tichu_sim.play.standing import game_score, winner
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.versions import BUILT_INS
from tichu_sim.runs.entries import LoneEntry
from tichu_sim.text import notice
from tichu_sim.viewer.notes import Note
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool


class Stale(InputError):
    """A request for a moment that has passed: a double click, or another tab."""


class Sitting:
    """Any thread may call it. A change is on disk before it is shown or played on from."""

    def __init__(self, folder: TableFolder, settings: PlaySettings, processes: Processes) -> None:
        self.folder, self.deals = folder, folder.deals()
        self._processes, self._lock = processes, threading.RLock()
        self._failed: int | None = None  # the seat of a bot that cannot go on
        self._ahead: tuple[TurnJob, Future[list[Step]]] | None = None
        self._hint: tuple[str, Future[list[Note]]] | None = None
        self._twins_awaited: set[int] = set()
        self._seat(settings)
        with self._lock:
            if not self.deals:
                self._deal(1, 1, (0, 0))
            self._live = LiveDeal(self.deals[-1].start, self.deals[-1].steps)
            folder.write_log(self.deals[-1].game, self.deals)
            for index, deal in enumerate(self.deals):
                if deal.record and not deal.twin and deal.bots == self._names:
                    self._play_twin(index)
            self._carry_on()

    def act(self, action: Action) -> dict[str, Any]:
        with self._lock:
            self._require_current(action)
            try:
                self._do(action)
            finally:
                self._carry_on()
            return self.screen

    def check(self, action: Action) -> dict[str, Any]:
        """What the chosen cards would be, or the rule against them. It plays nothing."""
        with self._lock:
            self._require_current(action)
            try:
                plays = plays_of(self._live, action.cards)
            except InputError as refusal:
                return {"plays": [], "refusal": str(refusal)}
        named = zip(plays, names_of(plays), strict=True)
        return {"plays": [{"value": play.key, "name": name} for play, name in named], "refusal": ""}

    def hint(self, action: Action) -> list[Note]:
        with self._lock:
            self._require_current(action)
            if not self._live.asked:
                raise InputError("You have nothing to decide now.")
            if self._hint is None or self._hint[0] != action.at:
                task = partial(hints.hint, hints.questions_of(self._live))
                self._hint = action.at, self._processes.hints.submit(task)
            future = self._hint[1]
        try:
            notes = future.result()
        except Exception as failure:
            self._hint = None  # so that asking again tries again
            raise InputError(f"There is no hint: {failure}") from failure
        with self._lock:
            self._require_current(action)  # one that comes too late is neither shown nor counted
            self._save(len(self.deals) - 1, has_hints=True)
        return notes

    def _require_current(self, action: Action) -> None:
        """A Tichu is good for its whole deal, for the bots may move while the person reaches."""
        at, now = action.at, self.screen["at"]
        if at != now and not (action.do == "tichu" and at.split(".")[0] == now.split(".")[0]):
            raise Stale("The game has moved on.")

    def _do(self, action: Action) -> None:
        live, last = self._live, self.deals[-1]
        if self._failed is not None or action.do == "seat":
            self._replace_bot(action)
        elif action.do == "next":
            self._let_bots_play(moves=True)
        elif action.do == "deal":
            if not live.is_over:
                raise InputError("This deal is not over yet.")
            self.folder.write_log(last.game, self.deals)  # in case that failed as the deal ended
            if winner(last) is None:
                self._deal(last.game, last.number + 1, game_score(last))
            else:
                self._deal(last.game + 1, 1, (0, 0))
        elif action.do == "tichu":
            if not live.position.may_call_tichu(ME):
                raise InputError("Tichu is called once, with fourteen cards in hand.")
            self._keep(live.with_call())
        else:
            self._take([step_for(live, action)])

    def _carry_on(self) -> None:
        if self._live.is_unseen and self._failed is None:
            self._let_bots_play(moves=False)
        if not (self._live.is_over or self._live.asked or self._failed):
            self._turn(moves=True)  # they think while the person looks at the last move
        self._show()

    def _show(self) -> None:
        self.screen = screen.of(
            self._live, self.deals, self._names, self._failed, bool(self._twins_awaited)
        )

    def _turn(self, *, moves: bool) -> Future[list[Step]]:
        job = TurnJob(self._specs, self._live.start, tuple(self._live.steps), moves)
        if self._ahead is None or self._ahead[0] != job:
            self._ahead = job, self._processes.turns.play(job)
        return self._ahead[1]

    def _let_bots_play(self, *, moves: bool) -> None:
        turn, self._ahead = self._turn(moves=moves), None  # a failure is not to be kept
        try:
            steps = turn.result()
        except (Fault, InputError) as fault:
            # The reason may name hidden cards, so it goes to the terminal and not to the page.
            self._failed = self._blamed(fault)
            notice(f"{self._names[self._failed - 1]} ({SIDES[self._failed]}) failed: {fault}")
        else:
            self._take(steps)

    def _blamed(self, fault: Fault | InputError) -> int:
        if isinstance(fault, Fault):
            return fault.player or 2  # the person's seat is given the partner's strategy
        loads = (self._processes.turns.submit(partial(_load, spec)) for spec in self._specs[1:])
        return next((seat for seat, load in enumerate(loads, 1) if load.exception()), 2)

    def _replace_bot(self, action: Action) -> None:
        if self._failed is None or action.do != "seat":
            raise InputError("Seat another bot first." if self._failed else "No bot has failed.")
        bots = list(self._settings.bots)
        if action.bot is not None:
            if action.bot not in BUILT_INS:
                hint = did_you_mean(action.bot, BUILT_INS)
                raise InputError(f"There is no built-in {action.bot[:40]!r}. {hint}")
            bots[self._failed - 1] = LoneEntry(source=action.bot).pinned({})
        names = list(self._names)
        names[self._failed - 1] = action.bot or names[self._failed - 1]
        self._adopt(self._settings, bots, names)
        self._failed = None

    def _seat(self, settings: PlaySettings) -> None:
        bots, names = [], []
        for side, bot in zip(SIDES[1:], settings.bots, strict=True):
            try:
                profile = self._processes.turns.submit(partial(_load, bot.spec)).result()
            except InputError as error:
                flag = "--partner" if side == "Partner" else "--against"
                raise InputError(f"{flag}: {error}") from None
            bots.append(bot.pinned(profile.borrows))
            names.append(bot.name or profile.name)
        self._adopt(settings, bots, names)

    def _adopt(self, settings: PlaySettings, bots: list[LoneEntry], names: list[str]) -> None:
        right, partner, left = bots
        settings = replace(settings, against=(right, left), partner=partner)
        self.folder.save_settings(settings)
        self._settings, self._names = settings, tuple(names)
        self._specs = partner.spec, right.spec, partner.spec, left.spec

    def _deal(self, game: int, number: int, score: tuple[int, int]) -> None:
        rules, seed, index = self._settings.rules, self._settings.seed, len(self.deals)
        assert seed is not None
        deal = SavedDeal(game, number, shuffled(rules, seed, index, score), bots=self._names)
        self.folder.save_deal(index, deal)
        self.deals.append(deal)
        self._live = LiveDeal(deal.start)

    def _take(self, steps: list[Step]) -> None:
        if steps:
            self._keep(self._live.after(steps))

    def _keep(self, live: LiveDeal) -> None:
        index, record = len(self.deals) - 1, live.position.record() if live.is_over else None
        self._save(index, steps=tuple(live.steps), bots=self._names, record=record)
        self._live = live
        if live.is_over:
            self._play_twin(index)
            self.folder.write_log(self.deals[-1].game, self.deals)

    def _save(self, index: int, **changes: Any) -> None:
        deal = replace(self.deals[index], **changes)
        self.folder.save_deal(index, deal)
        self.deals[index] = deal

    def _play_twin(self, index: int) -> None:
        def note(future: Future[Any]) -> None:
            with self._lock:
                self._twins_awaited.remove(index)
                if failure := future.exception():
                    notice(f"The bots could not play your cards: {failure}")
                else:
                    self._save(index, twin=future.result())
                self._show()

        self._twins_awaited.add(index)
        job = TwinJob(self._specs, self.deals[index].start)
        self._processes.twins.play(job).add_done_callback(note)


def _load(spec: PlayerSpec, pool: Pool) -> Profile:
    [found] = pool.inspect({"": spec}).values()
    if isinstance(found, Fault):
        raise InputError(f"{Path(spec.source).name} {found.reason}.")
    return found
