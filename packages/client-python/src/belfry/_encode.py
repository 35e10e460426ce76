"""Turns Python's values into a request's."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import quote
from uuid import UUID
from zoneinfo import ZoneInfo

#: Users' own JSON, and the maps whose keys are theirs. No name in these is changed.
ANY_JSON = ("payload", "result", "progress")
OWN_KEYS = ("headers", "params")

_UNITS = (("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1))


class RawJson:
    """A payload, result or progress that is sent exactly as written."""

    def __init__(self, text: str) -> None:
        json.loads(text, parse_constant=_refuse_constant)
        self.text = text


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON.")


@lru_cache(maxsize=1024)
def _camel(name: str) -> str:
    """A name may end in an underscore where it is one of Python's words, as `from_` does."""
    return re.sub(r"_(.?)", lambda match: match[1].upper(), name)


def duration_text(duration: timedelta | str) -> str:
    """Parts of a millisecond round up, so that nothing starts early."""
    if isinstance(duration, str):
        return duration
    ms = -(-duration // timedelta(milliseconds=1))
    return next(f"{ms // size}{unit}" for unit, size in _UNITS if ms % size == 0)


def _value(name: str, value: Any, has_zone: bool) -> Any:
    if isinstance(value, datetime) and value.utcoffset() is None and not has_zone:
        raise ValueError(f"{name} is a naive datetime. Give it a tzinfo, or add a timezone such as 'Europe/Berlin'.")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID | ZoneInfo):
        return str(value)
    if isinstance(value, timedelta):
        return duration_text(value)
    if isinstance(value, Mapping):
        return dict(value) if name in OWN_KEYS else plain(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_value(name, item, has_zone) for item in value]
    return value


def plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With the API's names, and text for times and durations."""
    has_zone, given = bool(fields.get("timezone")), dict[str, Any]()
    for name, value in fields.items():
        if name == "body" and isinstance(value, bytes | bytearray | memoryview):
            given["bodyBase64"] = b64encode(value).decode()
        else:
            given[_camel(name)] = value if name in ANY_JSON else _value(name, value, has_zone)
    return given


_dumps = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def body_of(fields: Mapping[str, Any]) -> str:
    given = plain(fields)
    raw = next((name for name in ANY_JSON if isinstance(given.get(name), RawJson)), None)
    if raw is None:
        return _dumps(given)
    text = given.pop(raw).text
    return f'{_dumps(given)[:-1]}{"," if given else ""}"{raw}":{text}}}'


def present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def segment(name: str | int) -> str:
    """A slash, and a name or an id. A URL would drop dots, and name the list in place of the item."""
    if name is None or str(name) in ("", ".", ".."):
        raise ValueError(f"{name!r} is not a name or an id.")
    return "/" + quote(str(name), safe="")
