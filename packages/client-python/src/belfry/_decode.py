"""Turns a reply into the classes of models.py, by their annotations."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

from ._encode import OWN_KEYS

T = TypeVar("T")
Reader = Callable[[Any], Any]


@lru_cache(maxsize=1024)
def _snake(name: str) -> str:
    return re.sub(r"[A-Z]", lambda match: "_" + match[0].lower(), name)


def read_time(text: str) -> datetime:
    # Python 3.10 does not know the Z.
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    return {
        _snake(name): _settings(value) if isinstance(value, dict) and name not in OWN_KEYS else value
        for name, value in given.items()
    }


def _reader(kind: Any) -> Reader | None:
    """None for a value that stays as it is."""
    if get_origin(kind) in (Union, UnionType):
        return _reader(next(one for one in get_args(kind) if one is not NoneType))
    if get_origin(kind) is list:
        of_item = _reader(get_args(kind)[0])
        return (lambda items: [of_item(item) for item in items]) if of_item else None
    if is_dataclass(kind) and isinstance(kind, type):
        return lambda value: read(kind, value)
    return read_time if kind is datetime else _settings if is_typeddict(kind) else None


@cache
def _readers(model: type) -> dict[str, Reader | None]:
    return {name: _reader(kind) for name, kind in get_type_hints(model).items()}


def read(model: type[T], reply: dict[str, Any]) -> T:
    """It passes over fields that it does not know, which a later Belfry may add."""
    known: type = model
    readers, fields = _readers(known), {}
    for given, value in reply.items():
        name = _snake(given)
        if name in readers:
            reader = readers[name]
            fields[name] = reader(value) if reader and value is not None else value
    return model(**fields)
