"""The Python client as a consumer with an empty handler: consumer.py API_URL NOTES_URL."""

import asyncio
import json
import sys
import time

from belfry import AsyncBelfry

notes = []


async def handle(task, _context):
    notes.append((task.id, 1000 * time.time()))


async def main():
    _, counter = await asyncio.open_connection("127.0.0.1", int(sys.argv[2].rpartition(":")[2]))
    working = asyncio.create_task(AsyncBelfry(sys.argv[1]).queue("pulled").work(handle, concurrency=200))
    print("working", flush=True)
    while not working.done():
        await asyncio.sleep(0.1)
        counter.write(f"{json.dumps(notes)}\n".encode())
        notes.clear()
    await working


asyncio.run(main())
