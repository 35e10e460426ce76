from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import httpx

from . import models
from ._attempts import Attempts
from ._decode import read
from ._encode import present, segment
from ._errors import BelfryError
from ._listing import Listing
from ._queue import AsyncQueueClient, QueueClient
from ._steps import Async, Driver, Steps, Sync, operation
from ._transport import Resource, Transport
from .fields import Access, Duration, KeyLimits, Name, Rule, Time

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

LONGEST_ADVANCE_S = 240
#: Those that a sync and an async client both take, since `work` uses both.
HTTPX_OPTIONS = {"verify", "cert", "proxy", "trust_env", "headers"}


class _Client(Resource[Driver]):
    _DRIVER: type[Driver]

    def __init__(
        self,
        url: str = "http://127.0.0.1:8080",
        *,
        api_key: str | None = None,
        timeout: float | timedelta = 30,
        retries: int = 6,
        page_size: int = 500,
        httpx_options: dict[str, Any] | None = None,
    ) -> None:
        """`timeout` is in seconds, for each try. `httpx_options`, such as `verify`, go to httpx's clients."""
        if httpx.URL(url).scheme not in ("http", "https"):
            raise ValueError(f"{url!r} must begin with http:// or https://.")
        if unknown := set(httpx_options or {}) - HTTPX_OPTIONS:
            raise TypeError(f"httpx_options cannot have {unknown.pop()!r}. It takes {sorted(HTTPX_OPTIONS)}.")
        key = api_key and api_key.strip()
        seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
        transport = Transport(url.rstrip("/"), key, seconds, retries, page_size, httpx_options or {})
        driver = self._DRIVER(transport.httpx_options)
        super().__init__(driver, transport, "/v1")
        self.attempts: Attempts[Driver] = Attempts(driver, transport, "/v1/attempts")

    def list_queues(self, *, prefix: str | None = None) -> Listing[Driver, models.Queue]:
        return Listing(self, "/queues", models.Queue, {"prefix": prefix})

    def find_tasks(
        self, *, id: Name | None = None, tag: str | None = None, group: Name | None = None
    ) -> Listing[Driver, models.Task]:
        """In any queue."""
        return Listing(self, "/tasks", models.Task, {"id": id, "tag": tag, "group": group})

    def _explain(self, rule: Rule, after: Time | None, count: int | None) -> Steps[models.Explanation]:
        body = {**rule, **present(after=after, count=count)}
        reply = yield from self._send("POST", "/schedule-preview", body=body, repeatable=True)
        return read(models.Explanation, reply)

    @operation
    def preview_schedule(
        self, *, after: Time | None = None, count: int | None = None, **rule: Unpack[Rule]
    ) -> Steps[list[datetime]]:
        return (yield from self._explain(rule, after, count)).next

    @operation
    def explain_schedule(
        self, *, after: Time | None = None, count: int | None = None, **rule: Unpack[Rule]
    ) -> Steps[models.Explanation]:
        """The same times, with the rule in English and any warnings."""
        return self._explain(rule, after, count)

    @operation
    def overview(self) -> Steps[models.Overview]:
        return read(models.Overview, (yield from self._send("GET", "/overview")))

    @operation
    def pause(self) -> Steps[None]:
        """Holds every queue."""
        yield from self._send("POST", "/pause", repeatable=True)

    @operation
    def resume(self) -> Steps[None]:
        yield from self._send("POST", "/resume", repeatable=True)

    def audit(
        self,
        *,
        queue: str | None = None,
        key: str | None = None,
        from_: Time | None = None,
        to: Time | None = None,
        timezone: str | None = None,
    ) -> Listing[Driver, models.AuditEntry]:
        """Who changed what, newest first."""
        query = present(queue=queue, key=key, from_=from_, to=to, timezone=timezone)
        return Listing(self, "/audit", models.AuditEntry, query)

    @operation
    def clock(self) -> Steps[models.Clock]:
        """The time by which tasks come due."""
        return read(models.Clock, (yield from self._send("GET", "/clock")))

    @operation
    def advance_clock(
        self, *, by: Duration | None = None, to: Time | None = None, timezone: str | None = None
    ) -> Steps[models.Clock]:
        """Moves a test clock, and returns when all that was pushed on the way has been delivered."""
        body = present(by=by, to=to, timezone=timezone)
        return read(models.Clock, (yield from self._send("POST", "/clock/advance", body=body, wait=LONGEST_ADVANCE_S)))

    @operation
    def me(self) -> Steps[models.Caller]:
        """What this key may do."""
        return read(models.Caller, (yield from self._send("GET", "/me")))

    @operation
    def cluster(self) -> Steps[models.Cluster]:
        return read(models.Cluster, (yield from self._send("GET", "/cluster")))

    @operation
    def upgrade(self) -> Steps[models.Upgrade]:
        """Has an api that stands by migrate the store, which shuts out every process of an older release."""
        return read(models.Upgrade, (yield from self._send("POST", "/cluster/upgrade", repeatable=True)))

    @operation
    def create_key(
        self, *, name: str, queues: Sequence[str], access: Access, **limits: Unpack[KeyLimits]
    ) -> Steps[models.NewKey]:
        """The secret is shown only this once."""
        body = {"name": name, "queues": queues, "access": access, **limits}
        return read(models.NewKey, (yield from self._send("POST", "/keys", body=body)))

    def list_keys(self) -> Listing[Driver, models.Key]:
        return Listing(self, "/keys", models.Key, {})

    @operation
    def update_key(self, id: str, **limits: Unpack[KeyLimits]) -> Steps[models.Key]:
        """None takes a limit away, and `quota` merges by field."""
        return read(models.Key, (yield from self._send("PATCH", f"/keys{segment(id)}", body=limits, repeatable=True)))

    @operation
    def revoke_key(self, id: str) -> Steps[None]:
        yield from self._send("DELETE", f"/keys{segment(id)}")

    @operation
    def is_ready(self) -> Steps[bool]:
        """False while the api cannot reach Redis. It raises if the api itself does not answer."""
        try:
            yield from self._transport.json("GET", "/readyz", repeatable=False)
        except BelfryError as error:
            if error.status != 503:
                raise
            return False
        return True

    @operation
    def metrics(self) -> Steps[str]:
        """In Prometheus's text format."""
        return self._transport.text("GET", "/metrics")


class Belfry(_Client[Sync]):
    """Threads may share one."""

    _DRIVER = Sync

    def queue(self, name: str) -> QueueClient:
        """It sends nothing. A queue comes to exist by its `put`, or with its first task or schedule."""
        return QueueClient(self._driver, self._transport, name)

    def close(self) -> None:
        self._driver.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncBelfry(_Client[Async]):
    """The same methods, for asyncio."""

    _DRIVER = Async

    def queue(self, name: str) -> AsyncQueueClient:
        """It sends nothing. A queue comes to exist by its `put`, or with its first task or schedule."""
        return AsyncQueueClient(self._driver, self._transport, name)

    async def aclose(self) -> None:
        await self._driver.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
