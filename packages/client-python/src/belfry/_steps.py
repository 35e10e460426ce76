"""Each operation is written once, as a generator of what it must wait for. A driver runs it with or without asyncio."""

from __future__ import annotations

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine, Generator
from dataclasses import dataclass
from functools import partial, update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

import httpx

T = TypeVar("T")
P = ParamSpec("P")


@dataclass
class Sleep:
    seconds: float


#: A request to send, a time to wait, or a function of the user's to call.
Step = httpx.Request | Sleep | Callable[[], Any]
Steps = Generator[Step, Any, T]


class Sync:
    def __init__(self, options: dict[str, Any]) -> None:
        self.http = httpx.Client(**options)

    def _take(self, step: Step) -> Any:
        if isinstance(step, httpx.Request):
            return self.http.send(step, follow_redirects=False)
        if isinstance(step, Sleep):
            return time.sleep(step.seconds)
        result = step()
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("An async handler needs the queue of an AsyncBelfry.")
        return result

    def run(self, steps: Steps[T]) -> T:
        resume: Callable[[], Step] = partial(next, steps)
        while True:
            try:
                step = resume()
            except StopIteration as end:
                value: T = end.value
                return value
            try:
                resume = partial(steps.send, self._take(step))
            except Exception as error:
                resume = partial(steps.throw, error)


class Async:
    def __init__(self, options: dict[str, Any]) -> None:
        self.http = httpx.AsyncClient(**options)
        self._options = options
        self._loop: asyncio.AbstractEventLoop | None = None

    async def _take(self, step: Step) -> Any:
        if isinstance(step, httpx.Request):
            # Its connections belong to one event loop, and each `asyncio.run` has another.
            if self._loop and self._loop.is_closed():
                self.http = httpx.AsyncClient(**self._options)
            self._loop = asyncio.get_running_loop()
            return await self.http.send(step, follow_redirects=False)
        result = asyncio.sleep(step.seconds) if isinstance(step, Sleep) else step()
        return await result if inspect.isawaitable(result) else result

    async def run(self, steps: Steps[T]) -> T:
        resume: Callable[[], Step] = partial(next, steps)
        while True:
            try:
                step = resume()
            except StopIteration as end:
                value: T = end.value
                return value
            try:
                resume = partial(steps.send, await self._take(step))
            except Exception as error:
                resume = partial(steps.throw, error)


Driver = TypeVar("Driver", bound=Sync | Async)


class Driven(Generic[Driver]):
    _driver: Driver


class operation(Generic[P, T]):
    """Makes a method of a generator. It returns the result under `Sync`, and a coroutine under `Async`."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self._steps = steps
        self.__doc__ = steps.__doc__

    @overload
    def __get__(self, owner: None, kind: type) -> operation[P, T]: ...
    @overload
    def __get__(self, owner: Driven[Sync], kind: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, owner: Driven[Async], kind: type) -> Callable[P, Coroutine[Any, Any, T]]: ...

    def __get__(self, owner: Any, kind: type) -> Any:
        if owner is None:
            return self
        bound = self._steps.__get__(owner)
        return update_wrapper(lambda *args, **fields: owner._driver.run(bound(*args, **fields)), bound)
