from __future__ import annotations

import builtins
from dataclasses import dataclass
from types import AsyncGeneratorType, GeneratorType
from typing import Any

from ._decode import read
from ._encode import body_of, plain, present
from .fields import Duration, Time
from .models import Task


class BelfryError(Exception):
    """Belfry answered with an error."""

    #: After a `create`: the id to try again with.
    task_id: str | None = None

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.status: int = problem["status"]
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.errors: list[dict[str, str]] = problem.get("errors", [])
        #: The stored task, where the error is a conflict with it.
        self.task = read(Task, problem["task"]) if "task" in problem else None
        #: Where the key has spent its rate: how long until it has room again.
        self.retry_after_ms: int | None = problem.get("retryAfterMs")

    def __str__(self) -> str:
        return self.detail


class ConnectionError(builtins.ConnectionError):
    """No answer came from Belfry, so a change may or may not have been made."""

    #: After a `create`: the id to try again with.
    task_id: str | None = None


def may_pass(error: BaseException) -> bool:
    """Whether the same request may succeed later."""
    if isinstance(error, BelfryError):
        return error.status >= 500 or error.retry_after_ms is not None
    return isinstance(error, ConnectionError)


@dataclass
class ItemResult:
    id: str
    #: 201 where it was created, and 200 where it was there already. 0 where no answer came.
    status: int
    error: BelfryError | ConnectionError | None
    #: Its place in the batch.
    index: int


class BatchError(Exception):
    """Some items of a batch failed. The others were stored."""

    def __init__(self, results: list[ItemResult]) -> None:
        super().__init__(results)
        #: One for each item, in order.
        self.results = results
        self.failures = [result for result in results if result.error]

    def __str__(self) -> str:
        first = self.failures[0]
        return f"{len(self.failures)} of {len(self.results)} failed, the first at index {first.index}: {first.error}"


class SignatureError(Exception):
    """A request did not come from Belfry, was changed on its way, or is an old one sent again."""


class Snooze(Exception):
    """Raised by a handler, it schedules the task again and uses no attempt."""

    def __init__(self, delay: Duration | None = None, *, run_at: Time | None = None, timezone: str | None = None):
        super().__init__("The handler put its task off.")
        self.when = plain(present(delay=delay, run_at=run_at, timezone=timezone))
        # What cannot be sent is then the handler's own error.
        body_of(self.when)


class GiveUp(Exception):
    """Raised by a handler, it ends the task as dead, with no retry."""


def refuse_generator(result: object) -> None:
    if isinstance(result, GeneratorType | AsyncGeneratorType):
        raise TypeError("The handler is a generator, so none of it has run.")


def error_text(error: BaseException) -> str:
    """As much as a task's history keeps."""
    text = str(error)
    whole = text if isinstance(error, GiveUp) and text else f"{type(error).__name__}: {text}".removesuffix(": ")
    return whole[:1000].encode(errors="replace").decode()
