"""Sends requests, and repeats them where that is safe."""

from __future__ import annotations

import json
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx

from ._encode import body_of, plain
from ._errors import BelfryError, ConnectionError
from ._steps import Driven, Driver, Sleep, Steps

OVERLOAD_PATIENCE_S = 600
#: A caller whose rate has no room for longer than this would rather know.
LONGEST_RATE_WAIT_MS = 60_000

Outcome = str | BelfryError | ConnectionError


def jittered(seconds: float) -> float:
    """Between half and all of it, so that many callers do not come back together."""
    return seconds * random.uniform(0.5, 1)


def back_off(tries: int) -> Sleep:
    return Sleep(jittered(min(0.25 * 2**tries, 5)))


def _is_overloaded(outcome: Outcome) -> bool:
    return isinstance(outcome, BelfryError) and outcome.code == "overloaded"


# Its repr would show the key in tracebacks.
@dataclass(repr=False)
class Transport:
    url: str
    api_key: str | None
    timeout: float
    retries: int
    page_size: int
    httpx_options: dict[str, Any]

    def json(self, method: str, route: str, **call: Any) -> Steps[Any]:
        text = yield from self.text(method, route, **call)
        with suppress(ValueError):
            if text.startswith("{"):
                return json.loads(text)
        raise ConnectionError(f"{self.url} did not answer as Belfry does.")

    def text(
        self,
        method: str,
        route: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | str | None = None,
        headers: Mapping[str, str | None] | None = None,
        repeatable: bool | None = None,
        retries: int | None = None,
        wait: float = 0,
    ) -> Steps[str]:
        """`repeatable` says that a second one changes nothing more. `wait` is how long the api may keep it waiting."""
        given = {
            **httpx.Headers(self.httpx_options.get("headers")),
            "authorization": self.api_key and f"Bearer {self.api_key}",
            "content-type": None if body is None else "application/json",
            **(headers or {}),
        }
        request = httpx.Request(
            method,
            self.url + route,
            params={name: value for name, value in plain(query or {}).items() if value is not None},
            content=body_of(body) if isinstance(body, Mapping) else body,
            headers={name: value for name, value in given.items() if value},
            extensions={"timeout": httpx.Timeout(self.timeout + wait).as_dict()},
        )
        retries = self.retries if retries is None else retries
        repeatable = method == "GET" if repeatable is None else repeatable
        tries = 0
        while not isinstance(outcome := (yield from self._try_until_there_is_room(request, retries)), str):
            was_never_sent = isinstance(outcome.__cause__, httpx.ConnectError)
            may_pass = isinstance(outcome, ConnectionError) or (outcome.status == 503 and not _is_overloaded(outcome))
            if tries >= retries or not (was_never_sent or (repeatable and may_pass)):
                raise outcome
            yield back_off(tries)
            tries += 1
        return outcome

    def _try_until_there_is_room(self, request: httpx.Request, retries: int) -> Steps[Outcome]:
        """An api that is overloaded, or that holds a key to its rate, has stored nothing. So any request may wait."""
        give_up_at, seconds = time.monotonic() + (OVERLOAD_PATIENCE_S if retries > 0 else 0), 2.0
        while True:
            outcome = yield from self._try(request)
            asked_ms = outcome.retry_after_ms if isinstance(outcome, BelfryError) else None
            may_wait = _is_overloaded(outcome) or (asked_ms is not None and asked_ms <= LONGEST_RATE_WAIT_MS)
            if not may_wait or time.monotonic() >= give_up_at:
                return outcome
            yield Sleep(jittered(seconds) if asked_ms is None else asked_ms / 1000)
            seconds = min(2 * seconds, 30)

    def _try(self, request: httpx.Request) -> Steps[Outcome]:
        try:
            reply: httpx.Response = yield request
        except httpx.RequestError as cause:
            error = ConnectionError(f"No answer from {self.url}: {str(cause) or type(cause).__name__}.")
            error.__cause__ = cause
            return error
        if reply.is_success:
            return reply.text
        if "problem+json" in reply.headers.get("content-type", ""):
            # A gateway may send such a document too.
            with suppress(ValueError, KeyError, TypeError):
                return BelfryError(reply.json())
        return ConnectionError(f"{self.url} answered {reply.status_code}, and not as Belfry does.")


class Resource(Driven[Driver]):
    """The routes under one path."""

    def __init__(self, driver: Driver, transport: Transport, path: str) -> None:
        self._driver: Driver = driver
        self._transport = transport
        self._path = path

    def _send(self, method: str, route: str = "", **call: Any) -> Steps[Any]:
        return self._transport.json(method, self._path + route, **call)
