from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, count
from typing import Any

from ._decode import read
from ._encode import body_of
from ._errors import BatchError, BelfryError, ConnectionError, ItemResult, may_pass
from ._steps import Steps
from ._transport import Transport, back_off
from .models import BulkResult

MAX_ITEMS = 1000
#: A character takes at most four bytes, and a request at most 16 MiB.
MAX_CHARACTERS = 4 * 1000 * 1000
#: Far more than any store holds, at 1,000 or more a call.
MAX_CALLS = 1_000_000


def first_batch_of(bodies: Sequence[str]) -> int:
    """How many of these fit one request. The first always goes, so that Belfry can say what is wrong with it."""
    return max(1, sum(size <= MAX_CHARACTERS for size in accumulate(map(len, bodies[:MAX_ITEMS]))))


class Batches:
    """Sends any number of items in requests that fit, and again those that met an outage."""

    def __init__(self, transport: Transport, route: str, field: str, items: Sequence[Mapping[str, Any]], **call: Any):
        self._transport, self._route, self._field, self._items, self._call = transport, route, field, items, call
        self._bodies = [body_of(item) for item in items]
        self._results: dict[int, ItemResult] = {}

    def send(self) -> Steps[list[ItemResult]]:
        everything = range(len(self._items))
        pending = list(everything)
        try:
            for tries in count():
                yield from self._round(pending)
                pending = [index for index in pending if self._results[index].status == 503]
                if not pending or tries >= self._transport.retries:
                    break
                yield back_off(tries)
        except (BelfryError, ConnectionError) as error:
            # Once anything may have been stored, the caller needs the ids, to try again without making tasks twice.
            if not self._results and not may_pass(error):
                raise
            for index in set(everything) - set(self._results):
                self._settle(index, error.status if isinstance(error, BelfryError) else 0, error)
        results = [self._results[index] for index in everything]
        if any(result.error for result in results):
            raise BatchError(results)
        return results

    def _settle(self, index: int, status: int, error: BelfryError | ConnectionError | None) -> ItemResult:
        self._results[index] = ItemResult(str(self._items[index].get("id")), status, error, index)
        return self._results[index]

    def _group_at(self, index: int) -> str:
        group = self._items[index].get("group")
        return "" if group is None else str(group)

    def _round(self, pending: list[int]) -> Steps[None]:
        # Once an item has met an outage, the later ones of its group wait for the next try, and so keep their order.
        interrupted: dict[str, ItemResult] = {}
        # A task with `after` goes after no item that may yet be sent again, since it would not wait for that.
        unstored: ItemResult | None = None
        at = 0
        while at < len(pending):
            some = pending[at : at + MAX_ITEMS]
            some, batch = some[: first_batch_of([self._bodies[index] for index in some])], []
            for index in some:
                hold = (self._items[index].get("after") and unstored) or interrupted.get(self._group_at(index))
                if hold:
                    self._settle(index, hold.status, hold.error)
                else:
                    batch.append(index)
            answers = (yield from self._post(batch)) if batch else []
            # A key's rate cuts a batch short. The rest lead the next, which waits for the rate.
            cut_at = next((place for place, (_, error) in enumerate(answers) if error and error.retry_after_ms), 0)
            is_cut = cut_at > 0 and self._transport.retries > 0
            at += some.index(batch[cut_at]) if is_cut else len(some)
            for index, answer in zip(batch[:cut_at] if is_cut else batch, answers, strict=False):
                result = self._settle(index, *answer)
                if result.status == 503 and self._group_at(index):
                    interrupted[self._group_at(index)] = result
                if result.status >= 429:
                    unstored = unstored or result

    def _post(self, batch: list[int]) -> Steps[list[tuple[int, BelfryError | None]]]:
        body = f'{{"{self._field}":[{",".join(self._bodies[index] for index in batch)}]}}'
        try:
            reply = yield from self._transport.json("POST", self._route, body=body, repeatable=True, **self._call)
        except BelfryError as error:
            if error.code != "too_large":
                raise
            return [(error.status, error)] * len(batch)
        return [(one["status"], BelfryError(one["error"]) if "error" in one else None) for one in reply["results"]]


def until_done(call: Callable[[], Steps[Any]], once: bool | None = False) -> Steps[BulkResult]:
    """Repeats a bulk action until it has no more. The answer is the last reply, with the whole counts."""
    result = read(BulkResult, (yield from call()))
    for _ in range(0 if once else MAX_CALLS):
        if not result.has_more:
            break
        before, result = result, read(BulkResult, (yield from call()))
        result.count += before.count
        if result.gone is not None:
            result.gone += before.gone or 0
    return result
