"""Runs a user's handlers: coroutines on the caller's event loop, and plain functions in threads."""

from __future__ import annotations

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, Protocol, TypedDict

from .._encode import body_of
from .._errors import GiveUp, Snooze, error_text, refuse_generator
from .._transport import Transport
from ..fields import Duration
from ..models import TakenTask
from .context import Context
from .keeper import Keeper, Outcome, Plan, plain_outcome
from .leases import OnError

#: What it returns is the task's result, and an exception is a failed attempt.
Handler = Callable[[TakenTask, Context], Any]

log = logging.getLogger("belfry")


class Flag(Protocol):
    def is_set(self) -> bool: ...


class WorkOptions(TypedDict, total=False):
    #: How many handlers run at once. 1 by default.
    concurrency: int
    #: An Event of threading or asyncio. Once it is set, the work ends when the tasks in hand have.
    stop: Flag
    #: By default, the queue's.
    lease: Duration
    #: Hears of trouble that the work rides out, such as an outage, from any thread. By default that is logged.
    on_error: OnError


def _warn(error: Exception, task: TakenTask | None) -> None:
    log.warning("%s%s", f"task {task.id!r}: " if task else "", error)


class Handlers:
    def __init__(self, transport: Transport, queue_path: str, handle: Handler, options: WorkOptions) -> None:
        concurrency = options.get("concurrency", 1)
        if not callable(handle) or not isinstance(concurrency, int) or concurrency < 1:
            raise TypeError("The handler must be a function, and concurrency a whole number, 1 or more.")
        if unknown := set(options) - set(WorkOptions.__annotations__):
            raise TypeError(f"work has no option {unknown.pop()!r}.")
        self._handle, self._options, self._loop = handle, options, asyncio.get_running_loop()
        self._is_coroutine = inspect.iscoroutinefunction(handle)
        self._concurrency, self._threads = concurrency, 0
        #: For the handlers' threads. None ends one.
        self._waiting: SimpleQueue[Context | None] = SimpleQueue()
        self._coroutines: set[asyncio.Task[None]] = set()
        self._is_interrupted = False
        lease = options.get("lease")
        self._keeper = Keeper(
            Plan(transport, queue_path, concurrency, lease, self._start, self._is_stopping, self._tell)
        )

    async def run(self) -> None:
        """A cancel or Ctrl-C is a stop. A second one no longer waits for the handlers."""
        # No executors, since those refuse all work once the main thread has ended, and keep the process from ending.
        ended: Future[None] = Future()
        ended.set_running_or_notify_cancel()
        Thread(target=self._keep, args=[ended], name="belfry-keeper", daemon=True).start()
        keeping = asyncio.wrap_future(ended)
        try:
            await asyncio.shield(keeping)
        except asyncio.CancelledError:
            self._is_interrupted = True
            await keeping
            raise

    def _keep(self, ended: Future[None]) -> None:
        try:
            ended.set_result(asyncio.run(self._keeper.run()))
        except BaseException as error:
            ended.set_exception(error)
        for _ in range(self._threads):
            self._waiting.put(None)

    def _serve(self) -> None:
        while context := self._waiting.get():
            self._call(context)

    def _is_stopping(self) -> bool:
        return self._is_interrupted or ("stop" in self._options and self._options["stop"].is_set())

    def _tell(self, error: Exception, task: TakenTask | None) -> None:
        try:
            self._options.get("on_error", _warn)(error, task)
        except Exception:
            _warn(error, task)

    def _start(self, contexts: list[Context]) -> None:
        if self._is_coroutine:
            self._loop.call_soon_threadsafe(self._begin, contexts)
            return
        for context in contexts:
            self._waiting.put(context)
            if self._threads < self._concurrency:
                self._threads += 1
                Thread(target=self._serve, name="belfry-handler", daemon=True).start()

    def _call(self, context: Context) -> None:
        try:
            result = self._handle(context._task, context)
            refuse_generator(result)
        except BaseException as error:
            return self._keeper.finish(context, self._failure(context, error))
        if inspect.isawaitable(result):
            self._loop.call_soon_threadsafe(self._begin, [context], result)
        else:
            self._keeper.finish(context, self._success(context, result))

    def _begin(self, contexts: list[Context], begun: Awaitable[Any] | None = None) -> None:
        for context in contexts:
            self._coroutines.add(self._loop.create_task(self._await(context, begun)))

    async def _await(self, context: Context, begun: Awaitable[Any] | None) -> None:
        own = asyncio.current_task()
        assert own
        context._cancel = lambda: self._loop.call_soon_threadsafe(own.cancel)
        try:
            outcome = self._success(context, await (begun or self._handle(context._task, context)))
        except BaseException as error:
            self._is_interrupted |= isinstance(error, KeyboardInterrupt)
            if isinstance(error, asyncio.CancelledError):
                # Where the whole loop is being stopped, `run` hears of that in the same turn.
                await asyncio.sleep(0)
            outcome = self._failure(context, error)
        self._coroutines.discard(own)
        self._keeper.finish(context, outcome)

    def _success(self, context: Context, result: Any) -> Outcome:
        if isinstance(result, Snooze | GiveUp):
            return self._failure(context, result)
        token = context._task.token
        try:
            # A token needs no escaping.
            return "succeed", f'{{"token":"{token}"}}' if result is None else body_of(
                {"token": token, "result": result}
            )
        except Exception as error:
            self._tell(error, context._task)
            return plain_outcome(context, "succeed", error)

    def _failure(self, context: Context, error: BaseException) -> Outcome:
        token = context._task.token
        if isinstance(error, Snooze):
            return "snooze", body_of({"token": token, **error.when})
        if (
            isinstance(error, KeyboardInterrupt | asyncio.CancelledError)
            and self._is_interrupted
            and not context.reason
        ):
            # It was stopped from outside, and is not to blame.
            return "snooze", body_of({"token": token, "delay": "1s"})
        if context._is_lost and not isinstance(error, GiveUp):
            return None
        return "fail", body_of({"token": token, "error": error_text(error), "retry": not isinstance(error, GiveUp)})


async def work(transport: Transport, queue_path: str, handle: Handler, options: WorkOptions) -> None:
    await Handlers(transport, queue_path, handle, options).run()
