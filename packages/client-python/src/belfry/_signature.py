"""Signatures of Standard Webhooks."""

from __future__ import annotations

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any, Protocol
from urllib.parse import quote, unquote
from uuid import uuid4

from ._decode import read_time
from ._errors import SignatureError

#: Twice the secrets that a queue can have in use.
MAX_SIGNATURES = 20


class Headers(Protocol):
    """A dict, or any framework's headers."""

    def items(self) -> Iterable[tuple[str, Any]]: ...


@dataclass(kw_only=True)
class Delivery:
    """The signature covers only `webhook_id` and the body. Whoever can replay a request can change the rest."""

    #: The same on every attempt and repeat of a task.
    webhook_id: str
    body: str
    queue: str
    task_id: str
    group: str | None
    schedule_id: str | None
    attempt: int
    run_at: datetime
    #: Where the queue has a `lease`: for the client's `attempts`, after an answer of 202.
    attempt_token: str | None
    #: By their names in lower case.
    headers: dict[str, str] = field(repr=False)


def _key_of(secret: str) -> bytes:
    try:
        key = b64decode(secret.strip().removeprefix("whsec_") + "==")
    except (AttributeError, ValueError):
        key = b""
    if len(key) < 16:
        raise ValueError('secret must be one of the queue\'s signing secrets, which begin with "whsec_".')
    return key


def _bytes_of(body: bytes | str) -> bytes:
    if not isinstance(body, bytes | bytearray | memoryview | str):
        raise TypeError("body must be the request's raw bytes or text, before any JSON parser.")
    return body.encode() if isinstance(body, str) else bytes(body)


def _signature(key: bytes, webhook_id: str, timestamp: str, body: bytes) -> bytes:
    return b"v1," + b64encode(hmac.digest(key, f"{webhook_id}.{timestamp}.".encode(errors="replace") + body, "sha256"))


def _is_recent(timestamp: str, tolerance: timedelta) -> bool:
    try:
        return abs(time.time() - float(timestamp)) <= tolerance.total_seconds()
    except ValueError:
        return False


def verify(
    *, secret: str | Sequence[str], headers: Headers, body: bytes | str, tolerance: timedelta = timedelta(minutes=5)
) -> Delivery:
    """Raises a SignatureError unless the signature holds. `secret` may be several, during a rotation."""
    keys, data = [_key_of(one) for one in ([secret] if isinstance(secret, str | None) else secret)], _bytes_of(body)
    given = {name.lower(): str(value) for name, value in headers.items()}
    webhook_id, timestamp, signatures = (given.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    if not webhook_id or not signatures:
        raise SignatureError("The request is not signed.")
    if not _is_recent(timestamp, tolerance):
        raise SignatureError("The request's timestamp is too far from now.")
    right = [_signature(key, webhook_id, timestamp, data) for key in keys]
    offered = signatures.encode(errors="replace").split(b" ")[:MAX_SIGNATURES]
    if not any(hmac.compare_digest(one, other) for one in right for other in offered):
        raise SignatureError("The signature does not match.")

    try:
        attempt = int(given.get("belfry-attempt", 1))
        # A bundle has neither of these.
        run_at = read_time(given["belfry-run-at"]) if "belfry-run-at" in given else datetime.now(timezone.utc)
    except ValueError as error:
        raise SignatureError("The request's headers have been changed.") from error
    return Delivery(
        webhook_id=webhook_id,
        body=data.decode(errors="replace"),
        queue=given.get("belfry-queue", ""),
        task_id=unquote(given.get("belfry-task-id", "")),
        group=unquote(given.get("belfry-group", "")) or None,
        schedule_id=unquote(given.get("belfry-schedule-id", "")) or None,
        attempt=attempt,
        run_at=run_at,
        attempt_token=given.get("belfry-attempt-token"),
        headers=given,
    )


def sign(
    *,
    secret: str,
    body: bytes | str,
    webhook_id: str | None = None,
    task_id: str = "test",
    group: str | None = None,
    attempt: int = 1,
) -> dict[str, str]:
    """The headers with which Belfry would deliver this JSON body. For the tests of a receiver."""
    webhook_id, now = webhook_id or f"msg_{uuid4().hex}", datetime.now(timezone.utc)
    timestamp = str(int(now.timestamp()))
    return {
        "content-type": "application/json",
        "webhook-id": webhook_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": _signature(_key_of(secret), webhook_id, timestamp, _bytes_of(body)).decode(),
        "belfry-queue": "test",
        "belfry-task-id": quote(task_id, safe=""),
        "belfry-attempt": str(attempt),
        "belfry-run-at": now.isoformat(timespec="milliseconds"),
        **({"belfry-group": quote(group, safe="")} if group else {}),
    }
