"""Makes the calls that it reads as lines of JSON, so that cases in TypeScript can drive the Python client."""

import asyncio
import dataclasses
import inspect
import json
import re
import sys
from datetime import datetime

import belfry

IS_ASYNC = sys.argv[1] == "async"
OWN_KEYS = ("payload", "result", "progress", "headers")
clients = {}


def snake(name):
    return "from_" if name == "from" else re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)


def camel(name):
    return re.sub("_(.?)", lambda match: match[1].upper(), name)


def revive(value):
    if "$date" in value:
        return datetime.fromisoformat(value["$date"].replace("Z", "+00:00"))
    return belfry.RawJson(value["$raw"]) if "$raw" in value else value


def renamed(value, rename):
    if isinstance(value, list):
        return [renamed(item, rename) for item in value]
    if isinstance(value, dict):
        return {rename(name): item if name in OWN_KEYS else renamed(item, rename) for name, item in value.items()}
    return value


def flat(value):
    if isinstance(value, list):
        return [flat(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, Exception):
        return {"$error": type(value).__name__, "message": str(value), **{k: flat(v) for k, v in vars(value).items()}}
    if dataclasses.is_dataclass(value):
        return {name: flat(item) for name, item in vars(value).items() if item is not None}
    return value


async def call(options, path, whole):
    key = json.dumps(options)
    if key not in clients:
        clients[key] = (belfry.AsyncBelfry if IS_ASYNC else belfry.Belfry)(**renamed(options, snake))
    value = clients[key]
    for step in path:
        if isinstance(step, str):
            value = getattr(value, snake(step))
        else:
            args = renamed(step, snake)
            fields = {name: item for arg in args if isinstance(arg, dict) for name, item in arg.items()}
            value = value(*(arg for arg in args if not isinstance(arg, dict)), **fields)
    if whole:
        return [item async for item in value] if IS_ASYNC else list(value)
    assert inspect.iscoroutine(value) == IS_ASYNC
    return await value if IS_ASYNC else value


async def main():
    for line in sys.stdin:
        try:
            reply = await call(**json.loads(line, object_hook=revive))
        except Exception as error:
            reply = error
        print(json.dumps(renamed(flat(reply), camel)), flush=True)


asyncio.run(main())
