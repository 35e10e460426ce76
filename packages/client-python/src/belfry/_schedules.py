from __future__ import annotations

import builtins
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ._batches import Batches, until_done
from ._decode import read
from ._encode import present, segment
from ._errors import ItemResult
from ._listing import Listing
from ._steps import Driver, Steps, operation
from ._transport import Resource
from .fields import Name, NewSchedule, ScheduleFields, Time
from .models import BulkResult, Schedule, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Schedules(Resource[Driver]):
    def _one(self, method: str, id: Name, group: Name | None, action: str = "", **call: Any) -> Steps[Any]:
        return self._send(method, segment(id) + action, query={"group": group}, **call)

    @operation
    def put(self, id: Name, **schedule: Unpack[ScheduleFields]) -> Steps[Schedule]:
        """Creates or replaces."""
        return read(Schedule, (yield from self._send("PUT", segment(id), body=schedule, repeatable=True)))

    @operation
    def compare(self, id: Name, **schedule: Unpack[ScheduleFields]) -> Steps[builtins.list[str]]:
        """The paths of the fields that `put` would change, masked ones included."""
        reply = yield from self._send("PUT", segment(id), query={"dry_run": True}, body=schedule, repeatable=True)
        return list(reply["changed"])

    @operation
    def put_many(
        self, schedules: Iterable[NewSchedule], *, if_absent: bool = False, dry_run: bool = False
    ) -> Steps[builtins.list[ItemResult]]:
        """Any number of them. If some fail, it stores the rest and raises a BatchError."""
        call = {"headers": {"if-none-match": "*" if if_absent else None}, "query": {"dry_run": dry_run or None}}
        return Batches(self._transport, f"{self._path}/batch", "schedules", list(schedules), **call).send()

    @operation
    def get(self, id: Name, *, group: Name | None = None) -> Steps[Schedule]:
        return read(Schedule, (yield from self._one("GET", id, group)))

    def list(self, *, tag: str | None = None, group: Name | None = None) -> Listing[Driver, Schedule]:
        return Listing(self, "", Schedule, {"tag": tag, "group": group})

    @operation
    def runs(self, id: Name, *, group: Name | None = None) -> Steps[builtins.list[Task]]:
        """Its last 20 tasks that are still stored, newest first."""
        reply = yield from self._one("GET", id, group, "/runs")
        return [read(Task, item) for item in reply["items"]]

    @operation
    def pause(self, id: Name, *, group: Name | None = None) -> Steps[Schedule]:
        return read(Schedule, (yield from self._one("POST", id, group, "/pause", repeatable=True)))

    @operation
    def resume(self, id: Name, *, group: Name | None = None) -> Steps[Schedule]:
        return read(Schedule, (yield from self._one("POST", id, group, "/resume", repeatable=True)))

    @operation
    def trigger(self, id: Name, *, group: Name | None = None) -> Steps[Task]:
        """Runs it once, now."""
        return read(Task, (yield from self._one("POST", id, group, "/trigger")))

    @operation
    def backfill(
        self,
        id: Name,
        *,
        from_: Time,
        to: Time,
        timezone: str | None = None,
        dry_run: bool | None = None,
        group: Name | None = None,
    ) -> Steps[BulkResult]:
        """Creates the occurrences of a past stretch that are not stored. A dry run counts among the first 10,000."""
        body = present(from_=from_, to=to, timezone=timezone, dry_run=dry_run)
        return until_done(lambda: self._one("POST", id, group, "/backfill", body=body, repeatable=True), dry_run)

    @operation
    def delete(self, id: Name, *, group: Name | None = None) -> Steps[None]:
        yield from self._one("DELETE", id, group)

    @operation
    def delete_many(
        self, *, ids: Sequence[Name] | None = None, tag: str | None = None, group: Name | None = None
    ) -> Steps[BulkResult]:
        body = present(ids=ids, tag=tag, group=group)
        return until_done(lambda: self._send("POST", "/delete", body=body, repeatable=True))
