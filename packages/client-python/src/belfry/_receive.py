"""Answers deliveries by running a handler."""

from __future__ import annotations

import json
import logging
import math
import time
from base64 import b64decode
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from ._decode import read, read_time
from ._errors import GiveUp, SignatureError, Snooze, error_text, refuse_generator
from ._signature import Delivery, Headers, verify
from ._steps import Steps
from .models import ReceivedTask

Secrets = str | Sequence[str]

log = logging.getLogger("belfry")


class Answer(NamedTuple):
    """In the order in which Flask and Starlette take them."""

    body: str
    status: int
    headers: dict[str, str]


def _text(status: int, text: str, **headers: str) -> Answer:
    return Answer(text, status, {"content-type": "text/plain; charset=utf-8", **headers})


def _json(value: Any) -> Answer:
    """Work that is done must not be done again for the sake of its result."""
    try:
        body = "" if value is None else json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        body = ""
    return Answer(body, 200, {"content-type": "application/json"} if body else {})


def _delay_of(when: dict[str, Any]) -> str:
    """A delivery's answer can only name a duration."""
    if "runAt" not in when:
        return str(when["delay"])
    at: datetime = read_time(str(when["runAt"]))
    seconds = (at if at.tzinfo else at.replace(tzinfo=ZoneInfo(when["timezone"]))).timestamp() - time.time()
    return f"{max(0, math.ceil(1000 * seconds))}ms"


def _task_of(delivery: Delivery, body: bytes) -> ReceivedTask:
    headers = delivery.headers
    is_json = headers.get("content-type", "application/json").startswith("application/json")
    return ReceivedTask(
        id=delivery.task_id,
        **{name: getattr(delivery, name) for name in ("queue", "group", "schedule_id", "attempt", "attempt_token")},
        run_at=delivery.run_at,
        webhook_id=delivery.webhook_id,
        payload=json.loads(body) if is_json and body else None,
        body=None if is_json else delivery.body,
        data=None if is_json else body,
        content_type=None if is_json else headers["content-type"],
        after_failed=int(headers["belfry-after-failed"]) if "belfry-after-failed" in headers else None,
        traceparent=headers.get("traceparent"),
        tracestate=headers.get("tracestate"),
    )


def _item_of(delivery: Delivery, item: dict[str, Any]) -> ReceivedTask:
    """It looks as it would have alone."""
    task = read(ReceivedTask, {**item, "queue": delivery.queue})
    if task.content_type is None:
        return task
    data = (task.body or "").encode() if task.body_base64 is None else b64decode(task.body_base64)
    task.body, task.data, task.body_base64 = data.decode(errors="replace"), data, None
    if task.content_type.startswith("application/json"):
        task.payload, task.body, task.data, task.content_type = json.loads(data) if data else None, None, None, None
    return task


class Receiver:
    def __init__(self, handle: Callable[[ReceivedTask], Any], secret: Secrets) -> None:
        self._handle, self._secret = handle, secret

    def answer(self, headers: Headers, body: bytes) -> Steps[Answer]:
        try:
            delivery = verify(secret=self._secret, headers=headers, body=body)
        except SignatureError as error:
            return _text(401, str(error))
        if "belfry-bundle" not in delivery.headers and not delivery.webhook_id.startswith("bundle_"):
            return (yield from self._run(partial(_task_of, delivery, body)))

        items, failed = json.loads(body)["items"], list[tuple[str, Answer]]()
        is_ordered = bool(items and items[0].get("group")) and delivery.headers.get("belfry-ordered") != "false"
        for item in items:
            answer = yield from self._run(partial(_item_of, delivery, item))
            if answer.status >= 300:
                failed.append((item["webhookId"], answer))
            if failed and is_ordered:
                break
        # Only the whole request can give up or snooze. In order, that answer is its first task's alone.
        is_whole = bool(failed) and (failed[0][0] == items[0]["webhookId"] if is_ordered else len(failed) == len(items))
        if is_whole and {answer.status for _, answer in failed} in ({410}, {503}):
            return failed[0][1]
        return _json({"failed": [webhook_id for webhook_id, _ in failed]})

    def _run(self, task_of: Callable[[], ReceivedTask]) -> Steps[Answer]:
        try:
            try:
                result = yield partial(self._handle, task_of())
                if isinstance(result, Snooze | GiveUp):
                    raise result
                refuse_generator(result)
                # A framework's own response would pass for a result, and its failure for a success.
                if not isinstance(result, Answer) and getattr(result, "status_code", 200) >= 300:
                    return _text(result.status_code, "")
            except Snooze as snooze:
                # A failure, for a Belfry that ignores this receiver's snoozes.
                return _text(503, str(snooze), **{"belfry-snooze": _delay_of(snooze.when)})
        except GiveUp as error:
            return _text(410, error_text(error))
        except Exception as error:
            log.exception("A handler has failed.")
            return _text(500, error_text(error))
        return result if isinstance(result, Answer) else _json(result)
