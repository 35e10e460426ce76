from __future__ import annotations

import builtins
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from ._batches import Batches, until_done
from ._decode import read
from ._encode import present, segment
from ._errors import BelfryError, ConnectionError, ItemResult
from ._listing import Listing
from ._steps import Driver, Steps, operation
from ._transport import Resource
from .fields import BulkFilter, Duration, Filter, Name, NewTask, TaskFields, When
from .models import BulkResult, ErrorCount, TagCounts, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack


CONDITIONS = set(Filter.__annotations__) - {"timezone"}


def new_id() -> str:
    return uuid4().hex


def _with_id(task: Mapping[str, Any]) -> dict[str, Any]:
    """The id is made before the first try, so that every try is the same request."""
    return {**task, "id": new_id() if task.get("id") is None else task["id"]}


def _headers(key: str | None, traceparent: str | None = None, tracestate: str | None = None) -> dict[str, str | None]:
    """One key for all the tries of a call, so that a late one cannot bring back a task that was cancelled meanwhile."""
    return {"idempotency-key": key or new_id(), "traceparent": traceparent, "tracestate": tracestate}


def _wait_of(tasks: Sequence[Mapping[str, Any]]) -> float:
    """Belfry goes through a tag's tasks before it answers, for up to this long."""
    return 120 if any(task.get("after") for task in tasks) else 0


class Tasks(Resource[Driver]):
    """An id is unique only within its group, so whatever names a grouped task names its `group` too."""

    def _task(self, method: str, id: Name, action: str = "", **call: Any) -> Steps[Task]:
        return read(Task, (yield from self._send(method, f"/tasks{segment(id)}{action}", **call)))

    @operation
    def create(
        self,
        *,
        idempotency_key: str | None = None,
        traceparent: str | None = None,
        tracestate: str | None = None,
        **task: Unpack[NewTask],
    ) -> Steps[Task]:
        body, headers = _with_id(task), _headers(idempotency_key, traceparent, tracestate)
        try:
            call = self._send("POST", "/tasks", body=body, headers=headers, repeatable=True, wait=_wait_of([task]))
            return read(Task, (yield from call))
        except (BelfryError, ConnectionError) as error:
            error.task_id = str(body["id"])
            raise

    @operation
    def create_many(
        self, tasks: Iterable[NewTask], *, dry_run: bool = False, idempotency_key: str | None = None
    ) -> Steps[builtins.list[ItemResult]]:
        """Any number of them. If some fail, it stores the rest and raises a BatchError."""
        items, query = [_with_id(task) for task in tasks], {"dry_run": dry_run or None}
        call = {"query": query, "headers": _headers(idempotency_key), "wait": _wait_of(items)}
        return Batches(self._transport, f"{self._path}/tasks/batch", "tasks", items, **call).send()

    @operation
    def put(
        self,
        id: Name,
        *,
        max_wait: Duration | None = None,
        if_match: str | None = None,
        if_absent: bool = False,
        idempotency_key: str | None = None,
        traceparent: str | None = None,
        tracestate: str | None = None,
        **task: Unpack[TaskFields],
    ) -> Steps[Task]:
        """Creates or replaces."""
        conditions = {"if-match": if_match, "if-none-match": "*" if if_absent else None}
        return self._task(
            "PUT",
            id,
            body={**task, **present(max_wait=max_wait)},
            headers={**_headers(idempotency_key, traceparent, tracestate), **conditions},
            # A delay counts from each try, so only a fixed time makes two tries the same.
            repeatable=bool(task.get("run_at")) and if_match is None and not if_absent,
            wait=_wait_of([task]),
        )

    @operation
    def get(self, id: Name, *, group: Name | None = None) -> Steps[Task]:
        return self._task("GET", id, query={"group": group})

    @operation
    def move(
        self,
        id: Name,
        *,
        group: Name | None = None,
        priority: int | None = None,
        spread: bool | None = None,
        if_match: str | None = None,
        **when: Unpack[When],
    ) -> Steps[Task]:
        """Gives it a new time, a new priority, or both."""
        body, repeatable = {**when, **present(priority=priority, spread=spread)}, bool(when.get("run_at"))
        call = {"query": {"group": group}, "headers": {"if-match": if_match}}
        return self._task("PATCH", id, "", body=body, repeatable=repeatable and if_match is None, **call)

    @operation
    def cancel(
        self,
        id: Name,
        *,
        group: Name | None = None,
        force: bool | None = None,
        final: bool | None = None,
        if_match: str | None = None,
    ) -> Steps[Task]:
        """With `force`, an attempt in progress is accepted as the last. With `final`, the id stays closed."""
        query = {"force": force, "final": final, "group": group}
        return self._task("DELETE", id, query=query, headers={"if-match": if_match}, repeatable=True)

    @operation
    def redrive(self, id: Name, *, group: Name | None = None, if_match: str | None = None) -> Steps[Task]:
        """For a dead or expired task."""
        return self._task("POST", id, "/redrive", query={"group": group}, headers={"if-match": if_match})

    @operation
    def replay(self, id: Name, *, group: Name | None = None, if_match: str | None = None) -> Steps[Task]:
        """For a succeeded one."""
        return self._task("POST", id, "/replay", query={"group": group}, headers={"if-match": if_match})

    def list(self, *, order: Literal["newest"] | None = None, **filter: Unpack[Filter]) -> Listing[Driver, Task]:
        """With `order` it has only finished tasks, the last to finish first."""
        return Listing(self, "/tasks", Task, {**filter, "order": order})

    @operation
    def count(self, tag: str) -> Steps[TagCounts]:
        """Counts those that have a tag, by state."""
        return read(TagCounts, (yield from self._send("GET", f"/tags{segment(tag)}")))

    def errors(self, **filter: Unpack[Filter]) -> Listing[Driver, ErrorCount]:
        """Counts the dead tasks, or those of `state`, by their last error. A kind may come once on each page."""
        return Listing(self, "/errors", ErrorCount, {**filter, "limit": None})

    @operation
    def cancel_many(self, **filter: Unpack[BulkFilter]) -> Steps[BulkResult]:
        return self._bulk("cancel", filter)

    @operation
    def redrive_many(self, *, spread: Duration | None = None, **filter: Unpack[BulkFilter]) -> Steps[BulkResult]:
        return self._up_to_now("redrive", {**filter, **present(spread=spread)})

    @operation
    def replay_many(self, *, spread: Duration | None = None, **filter: Unpack[BulkFilter]) -> Steps[BulkResult]:
        return self._up_to_now("replay", {**filter, **present(spread=spread)})

    @operation
    def purge(self, **filter: Unpack[BulkFilter]) -> Steps[BulkResult]:
        """It needs a `state`."""
        return self._bulk("purge", filter)

    def _up_to_now(self, action: str, filter: Mapping[str, Any]) -> Steps[BulkResult]:
        """Without `finished_to` it stops at the tasks that have ended by now, so that none runs twice."""
        if not filter.get("finished_to"):
            # As it was given first, so that Belfry refuses a filter with no condition.
            counted = yield from self._bulk(action, {**filter, "dry_run": True})
            if filter.get("dry_run") or not (counted.has_more or counted.count):
                return counted
            filter = {**filter, "finished_to": (yield from self._transport.json("GET", "/v1/clock"))["now"]}
        return (yield from self._bulk(action, filter))

    def _bulk(self, action: str, filter: Mapping[str, Any]) -> Steps[BulkResult]:
        # As from a variable that is not set. Belfry would take it for no condition, and reach more tasks.
        if unset := [name for name, value in filter.items() if value is None and name in CONDITIONS]:
            raise ValueError(f"{unset[0]} is None. Leave it out if any will do.")
        body = {**filter, "limit": 10_000} if filter.get("dry_run") else filter
        return until_done(lambda: self._send("POST", f"/tasks/{action}", body=body, repeatable=True), "limit" in body)
