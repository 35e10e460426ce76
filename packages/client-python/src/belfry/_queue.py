from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from ._decode import read
from ._encode import present, segment
from ._groups import Groups, Signing
from ._receive import Answer, Receiver, Secrets
from ._schedules import Schedules
from ._signature import Headers
from ._steps import Async, Driver, Steps, Sync, operation
from ._tasks import Tasks
from ._transport import Transport
from ._work.handlers import Handler, WorkOptions, work
from .fields import Duration, QueueSettings, Time
from .models import CountedQueue, ReceivedTask, Step, TakenTask

if TYPE_CHECKING:
    from typing_extensions import Unpack

LONGEST_TAKE_S = 60


class _Queue(Signing[Driver]):
    def __init__(self, driver: Driver, transport: Transport, name: str) -> None:
        path = f"/v1/queues{segment(name)}"
        super().__init__(driver, transport, path)
        self.tasks: Tasks[Driver] = Tasks(driver, transport, path)
        self.schedules: Schedules[Driver] = Schedules(driver, transport, f"{path}/schedules")
        self.groups: Groups[Driver] = Groups(driver, transport, f"{path}/groups")

    def _queue(self, method: str, action: str = "", body: Any = None) -> Steps[CountedQueue]:
        return read(CountedQueue, (yield from self._send(method, action, body=body, repeatable=True)))

    @operation
    def get(self) -> Steps[CountedQueue]:
        return self._queue("GET")

    @operation
    def put(self, **settings: Unpack[QueueSettings]) -> Steps[CountedQueue]:
        """Creates it, or replaces its settings. With none, it leaves those of a queue that exists."""
        return self._queue("PUT", body=settings or None)

    @operation
    def compare(self, **settings: Unpack[QueueSettings]) -> Steps[list[str]]:
        """The paths of the fields that `put` would change, masked ones included."""
        return self._compare("", settings or None)

    @operation
    def update(self, **settings: Unpack[QueueSettings]) -> Steps[CountedQueue]:
        """Changes some settings. None resets one."""
        return self._queue("PATCH", body=settings)

    @operation
    def pause(self) -> Steps[CountedQueue]:
        return self._queue("POST", "/pause")

    @operation
    def resume(self) -> Steps[CountedQueue]:
        return self._queue("POST", "/resume")

    @operation
    def delete(self, *, force: bool | None = None) -> Steps[None]:
        """With `force`, it erases the queue's tasks and schedules too."""
        yield from self._send("DELETE", query={"force": force})

    @operation
    def take(
        self, *, max: int | None = None, wait: Duration | None = None, lease: Duration | None = None
    ) -> Steps[list[TakenTask]]:
        """From a pull queue. Each is an open attempt, which the client's `attempts` ends or extends."""
        body = present(max=max, wait=wait, lease=lease)
        reply = yield from self._send("POST", "/take", body=body, repeatable=True, wait=LONGEST_TAKE_S if wait else 0)
        return [read(TakenTask, item) for item in reply["items"]]

    @operation
    def forecast(
        self,
        *,
        from_: Time | None = None,
        to: Time | None = None,
        step: Duration | None = None,
        timezone: str | None = None,
    ) -> Steps[list[Step]]:
        query = {"from_": from_, "to": to, "step": step, "timezone": timezone}
        reply = yield from self._send("GET", "/forecast", query=query)
        return [read(Step, item) for item in reply["steps"]]

    @operation
    def signing_secrets(self) -> Steps[list[str]]:
        """Newest first."""
        return self._secrets("")

    @operation
    def rotate_signing_secret(self, *, secret: str | None = None, overlap: Duration | None = None) -> Steps[list[str]]:
        return self._rotate("", secret, overlap)


class QueueClient(_Queue[Sync]):
    def work(self, handle: Handler, **options: Unpack[WorkOptions]) -> None:
        """Runs `handle(task, context)` for each task of a pull queue, until `stop` is set or Ctrl-C."""
        asyncio.run(work(self._transport, self._path, handle, options))

    def handler(self, handle: Callable[[ReceivedTask], Any], *, secret: Secrets) -> Callable[[Headers, bytes], Answer]:
        """A function from a request's headers and raw body to its answer. It verifies, parses and unpacks bundles."""
        receiver = Receiver(handle, secret)
        return lambda headers, body: self._driver.run(receiver.answer(headers, body))


class AsyncQueueClient(_Queue[Async]):
    async def work(self, handle: Handler, **options: Unpack[WorkOptions]) -> None:
        """Runs `handle(task, context)` for each task of a pull queue, until `stop` is set or it is cancelled."""
        await work(self._transport, self._path, handle, options)

    def handler(
        self, handle: Callable[[ReceivedTask], Any], *, secret: Secrets
    ) -> Callable[[Headers, bytes], Coroutine[Any, Any, Answer]]:
        """A function from a request's headers and raw body to its answer. It verifies, parses and unpacks bundles."""
        receiver = Receiver(handle, secret)
        return lambda headers, body: self._driver.run(receiver.answer(headers, body))
