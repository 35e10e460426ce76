from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from .._batches import MAX_ITEMS, first_batch_of
from .._errors import BelfryError, ConnectionError
from .._steps import Async
from .._transport import Transport

#: Reports gather while a request is under way, but no longer: one that hangs must not cost the others their leases.
GATHER_S = 0.1

Reply = dict[str, Any] | BelfryError | ConnectionError


class Outbox:
    """Sends the reports of one verb in batches, and each only once."""

    def __init__(self, driver: Async, transport: Transport, verb: str) -> None:
        self._driver, self._transport, self._verb = driver, transport, verb
        self._waiting: list[tuple[str, Callable[[Reply], None]]] = []
        self._sender: asyncio.Task[None] | None = None
        self._posts: set[asyncio.Task[None]] = set()

    def send(self, body: str, on_reply: Callable[[Reply], None]) -> None:
        self._waiting.append((body, on_reply))
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_all())

    async def _send_all(self) -> None:
        while self._waiting:
            count = first_batch_of([body for body, _ in self._waiting[:MAX_ITEMS]])
            post = asyncio.create_task(self._post(self._waiting[:count]))
            del self._waiting[:count]
            self._posts.add(post)
            post.add_done_callback(self._posts.discard)
            await asyncio.wait([post], timeout=GATHER_S)

    async def _post(self, batch: list[tuple[str, Callable[[Reply], None]]]) -> None:
        body = f'{{"items":[{",".join(one for one, _ in batch)}]}}'
        replies: list[Reply]
        try:
            steps = self._transport.json("POST", f"/v1/attempts/{self._verb}", body=body, retries=0)
            results = (await self._driver.run(steps))["results"]
            replies = [BelfryError(one["error"]) if "error" in one else one for one in results]
        except (BelfryError, ConnectionError) as error:
            replies = [error] * len(batch)
        except (KeyError, TypeError):
            replies = [ConnectionError(f"{self._transport.url} did not answer as Belfry does.")] * len(batch)
        for (_, on_reply), reply in zip(batch, replies, strict=True):
            on_reply(reply)
