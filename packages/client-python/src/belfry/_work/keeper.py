"""All of the work that talks to Belfry. It has a thread of its own, which no handler can block."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from .._batches import MAX_ITEMS
from .._decode import read
from .._encode import body_of, present
from .._errors import BelfryError, ConnectionError, error_text, may_pass
from .._steps import Async
from .._transport import Transport, jittered
from ..fields import Duration
from ..models import TakenTask
from .context import Context
from .leases import Leases, OnError, is_refused_content
from .outbox import Outbox, Reply

#: Under the half minute after which some gateways close a quiet connection.
TAKE_WAIT_S = 25
#: At a stop, a reply may be on its way. To hang up on it would leave its tasks to wait out their leases.
LAST_REPLY_S = 0.25
TAKE_AGAIN_S = 1
TICK_S = 0.05
#: An outcome counts until another attempt has started, so it is worth sending long after the lease has lapsed.
REPORT_PATIENCE_S = 600
REPORT_AGAIN_S = 0.5

#: A verb and its body. None where the handler only gave way to a lost lease, which must use no attempt.
Outcome = tuple[str, str] | None


@dataclass
class Plan:
    transport: Transport
    queue_path: str
    concurrency: int
    lease: Duration | None
    #: Starts their handlers elsewhere, and returns at once.
    start: Callable[[list[Context]], None]
    is_stopping: Callable[[], bool]
    on_error: OnError


class Keeper:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._driver = Async(plan.transport.httpx_options)
        verbs = ("succeed", "fail", "snooze", "heartbeat")
        self._outboxes = {verb: Outbox(self._driver, plan.transport, verb) for verb in verbs}
        self._leases = Leases(self._outboxes["heartbeat"], plan.on_error)
        self._ended: deque[tuple[Context, Outcome]] = deque()
        self._is_called = self._is_in_outage = False
        self._unreported = 0
        self._changed = asyncio.Event()

    async def run(self) -> None:
        """Takes only as many tasks as can start at once, so none waits here while another worker is idle."""
        self._loop, plan = asyncio.get_running_loop(), self._plan
        ticking = asyncio.create_task(self._tick())
        try:
            while not plan.is_stopping():
                # A handler's place is free while its outcome is on its way, unless outcomes are piling up.
                free = plan.concurrency - len(self._leases.running)
                room = min(free, 2 * plan.concurrency - self._unreported, MAX_ITEMS)
                await (self._take_unless_stopped(room) if room > 0 else self._change())
        finally:
            while self._unreported:
                await self._change()
            ticking.cancel()
            await self._driver.http.aclose()

    def finish(self, context: Context, outcome: Outcome) -> None:
        """Any thread may call it. Outcomes that come together wake the keeper once."""
        self._ended.append((context, outcome))
        if not self._is_called:
            self._is_called = True
            self._loop.call_soon_threadsafe(self._collect)

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            self._leases.tend()
            self._changed.set()

    async def _take_unless_stopped(self, room: int) -> None:
        taking = asyncio.create_task(self._take(room))
        taking.add_done_callback(lambda _: self._changed.set())
        while not taking.done() and not self._plan.is_stopping():
            await self._change()
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(taking, LAST_REPLY_S)

    async def _take(self, room: int) -> None:
        plan = self._plan
        body = present(max=room, wait=f"{TAKE_WAIT_S}s", lease=plan.lease)
        try:
            steps = plan.transport.json("POST", f"{plan.queue_path}/take", body=body, retries=0, wait=TAKE_WAIT_S)
            items: list[Any] = (await self._driver.run(steps))["items"]
        except (BelfryError, ConnectionError) as error:
            if not may_pass(error):
                raise
            if not self._is_in_outage:
                plan.on_error(error, None)
            self._is_in_outage = True
            return await asyncio.sleep(jittered(TAKE_AGAIN_S))
        contexts = [Context(read(TakenTask, item)) for item in items]
        self._is_in_outage = False
        self._leases.running.update(contexts)
        self._unreported += len(contexts)
        plan.start(contexts)

    def _collect(self) -> None:
        self._is_called = False
        while self._ended:
            context, outcome = self._ended.popleft()
            self._leases.running.discard(context)
            if outcome:
                self._report(context, *outcome, time.monotonic() + REPORT_PATIENCE_S)
            else:
                self._unreported -= 1
                self._plan.on_error(RuntimeError(context.reason), context._task)
        self._changed.set()

    def _report(self, context: Context, verb: str, body: str, give_up_at: float) -> None:
        self._outboxes[verb].send(body, partial(self._hear, context, verb, body, give_up_at))

    def _hear(self, context: Context, verb: str, body: str, give_up_at: float, reply: Reply) -> None:
        if isinstance(reply, Exception):
            # A worker that is stopping tries only while it has the lease.
            last_at = min(give_up_at, context._until) if self._plan.is_stopping() else give_up_at
            if may_pass(reply) and time.monotonic() <= last_at:
                self._loop.call_later(REPORT_AGAIN_S, self._report, context, verb, body, give_up_at)
                return
            # The cancel or the replacement that the handler was told of explains an attempt that is over.
            if not (getattr(reply, "code", None) == "attempt_over" and context.reason and not context._is_lost):
                self._plan.on_error(reply, context._task)
            plain = plain_outcome(context, verb, reply)
            if is_refused_content(reply) and plain[1] != body and verb != "fail":
                return self._report(context, *plain, give_up_at)
        self._unreported -= 1
        self._changed.set()


def plain_outcome(context: Context, verb: str, error: Exception) -> tuple[str, str]:
    """In place of one that cannot be sent. Work that is done must not be done again for the sake of its result."""
    token = context._task.token
    if verb == "succeed":
        return verb, body_of({"token": token})
    return "fail", body_of({"token": token, "error": error_text(error)})
