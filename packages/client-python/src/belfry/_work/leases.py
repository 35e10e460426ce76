from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from .._encode import body_of
from .._errors import BelfryError, may_pass
from ..models import TakenTask
from .context import Context
from .outbox import Outbox, Reply

#: A cancel is heard of at a heartbeat, so even a long lease has them this often.
LONGEST_INTERVAL_S = 5
PROGRESS_INTERVAL_S = 1

OnError = Callable[[Exception, TakenTask | None], None]


def is_refused_content(reply: Reply) -> bool:
    return isinstance(reply, BelfryError) and reply.status in (400, 413)


class Leases:
    """Keeps the leases of the handlers that run, and tells each when it should stop."""

    def __init__(self, outbox: Outbox, on_error: OnError) -> None:
        self.running: set[Context] = set()
        self._outbox, self._on_error = outbox, on_error

    def tend(self) -> None:
        now = time.monotonic()
        for context in self.running:
            task = context._task
            interval = min(task.lease_ms / 4000, PROGRESS_INTERVAL_S if context._news else LONGEST_INTERVAL_S)
            if context._is_lost:
                continue
            if now >= context._timeout_at:
                # The last heartbeat ends the attempt, should the api that began it have gone.
                self._beat(context, None)
                self._lose(context, f"The attempt has failed, since its timeout of {task.timeout_ms} ms has passed.")
            elif now >= context._until:
                self._lose(context, "The lease has lapsed, so the task may run elsewhere.")
            elif now >= context._beat_at + interval:
                self._beat(context, context._news)

    def _beat(self, context: Context, news: str | None) -> None:
        """The next one does not wait for this one's answer."""
        context._beat_at = time.monotonic()
        body = news or body_of({"token": context._task.token})
        self._outbox.send(body, partial(self._hear, context, news, context._beat_at))

    def _hear(self, context: Context, news: str | None, sent_at: float, reply: Reply) -> None:
        if context not in self.running or context._is_lost or (isinstance(reply, Exception) and may_pass(reply)):
            return
        if context._news is news:
            context._news = None
        if isinstance(reply, dict):
            context._until = max(context._until, sent_at + context._task.lease_ms / 1000)
            if reply["cancelRequested"]:
                context._stop("The task was cancelled or replaced.")
        elif news and is_refused_content(reply):
            # The progress was refused, and the heartbeat with it.
            self._on_error(reply, context._task)
            self._beat(context, None)
        else:
            self._lose(context, str(reply))

    def _lose(self, context: Context, reason: str) -> None:
        context._is_lost = True
        context._stop(reason)
