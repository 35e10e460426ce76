from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Any

from .._encode import body_of
from ..models import TakenTask


class Context:
    """What a handler gets beside its task."""

    def __init__(self, task: TakenTask) -> None:
        self._task = task
        self._signal: threading.Event | None = None
        #: Why the handler should stop.
        self.reason: str | None = None
        #: It has lost its lease, or timed out, so Belfry wants no outcome.
        self._is_lost = False
        self._cancel: Callable[[], Any] | None = None
        #: The next heartbeat, where it has progress.
        self._news: str | None = None
        #: On the monotonic clock. The lease counts from when the last good heartbeat left.
        self._beat_at = time.monotonic()
        self._until = self._beat_at + task.lease_ms / 1000
        self._timeout_at = self._beat_at + task.timeout_ms / 1000 if task.timeout_ms else float("inf")

    @property
    def signal(self) -> threading.Event:
        """Is set when the task is cancelled with force or replaced, its `timeout` has passed, or its lease is lost.

        A coroutine is then cancelled too.
        """
        # Few handlers ask for it, and making one takes longer than an empty handler.
        with _making:
            self._signal = self._signal or threading.Event()
        if self.reason:
            self._signal.set()
        return self._signal

    def progress(self, value: Any) -> None:
        """The task shows it within about a second. Any JSON up to 1 KiB."""
        self._news = body_of({"token": self._task.token, "progress": value})

    def _stop(self, reason: str) -> None:
        if self.reason:
            return
        self.reason = reason
        self.signal.set()
        if self._cancel:
            self._cancel()


_making = threading.Lock()
