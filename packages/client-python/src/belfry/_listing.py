from __future__ import annotations

from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping
from typing import Any, Generic, TypeVar, overload

from ._decode import read
from ._steps import Async, Driver, Steps, Sync
from ._transport import Resource
from .models import Page

T = TypeVar("T")


class Listing(Generic[Driver, T]):
    """Iterate it for every item, with `for` or `async for`, or ask for one page."""

    def __init__(self, owner: Resource[Driver], route: str, model: type[T], query: Mapping[str, Any]) -> None:
        self._owner: Resource[Driver] = owner
        self._route, self._model = route, model
        self._query = {"limit": owner._transport.page_size, **query}

    def _page(self, cursor: str | None, limit: int | None = None) -> Steps[Page[T]]:
        # A query cannot say "no ids", and would list everything.
        if self._query.get("ids") is not None and len(self._query["ids"]) == 0:
            return Page(items=[])
        query = {**self._query, "cursor": cursor, "limit": limit or self._query["limit"]}
        reply = yield from self._owner._send("GET", self._route, query=query)
        return Page(items=[read(self._model, item) for item in reply["items"]], next_cursor=reply["nextCursor"])

    @overload
    def page(self: Listing[Sync, T], *, cursor: str | None = None, limit: int | None = None) -> Page[T]: ...
    @overload
    def page(
        self: Listing[Async, T], *, cursor: str | None = None, limit: int | None = None
    ) -> Coroutine[Any, Any, Page[T]]: ...

    def page(self, *, cursor: str | None = None, limit: int | None = None) -> Any:
        return self._owner._driver.run(self._page(cursor, limit))

    def __iter__(self: Listing[Sync, T]) -> Iterator[T]:
        page = self.page()
        yield from page.items
        while page.next_cursor is not None:
            page = self.page(cursor=page.next_cursor)
            yield from page.items

    async def __aiter__(self: Listing[Async, T]) -> AsyncIterator[T]:
        page = await self.page()
        while True:
            for item in page.items:
                yield item
            if page.next_cursor is None:
                return
            page = await self.page(cursor=page.next_cursor)
