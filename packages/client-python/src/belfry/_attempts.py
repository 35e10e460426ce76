from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._decode import read
from ._encode import present
from ._steps import Driver, Steps, operation
from ._transport import Resource
from .fields import Duration, When
from .models import Heartbeat

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Attempts(Resource[Driver]):
    """Reports on open attempts. Each needs only the token, and raises `attempt_over` once another outcome stands."""

    def _report(self, verb: str, **fields: Any) -> Steps[Any]:
        return self._send("POST", f"/{verb}", body=present(**fields), repeatable=True)

    @operation
    def succeed(self, token: str, *, result: Any = None) -> Steps[None]:
        yield from self._report("succeed", token=token, result=result)

    @operation
    def fail(self, token: str, *, error: str | None = None, retry: bool | None = None) -> Steps[None]:
        """With `retry=False`, the task ends as dead."""
        yield from self._report("fail", token=token, error=error, retry=retry)

    @operation
    def snooze(self, token: str, **when: Unpack[When]) -> Steps[None]:
        """Schedules the task again, and uses no attempt."""
        yield from self._report("snooze", token=token, **when)

    @operation
    def heartbeat(self, token: str, *, lease: Duration | None = None, progress: Any = None) -> Steps[Heartbeat]:
        return read(Heartbeat, (yield from self._report("heartbeat", token=token, lease=lease, progress=progress)))
