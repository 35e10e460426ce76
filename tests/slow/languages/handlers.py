"""The handler of the shared cases: handlers.py sync|async work|background|receive QUEUE."""

import asyncio
import os
import sys
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from belfry import AsyncBelfry, Belfry, GiveUp, Snooze

mode, role, name = sys.argv[1:]
queue = (AsyncBelfry if mode == "async" else Belfry)(os.environ["URL"], api_key="admin").queue(name)


def handle(task, context=None):
    wish = task.payload if isinstance(task.payload, dict) else {}
    if wish.get("failsUntil", 0) > task.attempt:
        raise RuntimeError("not yet")
    if wish.get("givesUp"):
        return GiveUp("never")
    if wish.get("snoozes"):
        raise Snooze(timedelta(hours=1))
    if "blocksUntil" in wish:
        context.progress("blocked")
        # Even in a coroutine, where it holds up the whole event loop.
        while not os.path.exists(wish["blocksUntil"]) and not context.signal.is_set():
            time.sleep(0.02)
    return {"id": task.id, "group": task.group, "content": task.body if task.payload is None else task.payload}


async def handle_async(task, context=None):
    await asyncio.sleep(0)
    if task.payload == "cancels":
        raise asyncio.CancelledError
    return handle(task, context)


def finish(value):
    return asyncio.run(value) if mode == "async" else value


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        answer = finish(receive(self.headers, self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(answer.status)
        for header in answer.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer.body.encode())


own = handle_async if mode == "async" else handle
if role == "background":
    threading.Thread(target=lambda: finish(queue.work(own))).start()
elif role == "work":
    finish(queue.work(own, concurrency=4))
else:
    receive = queue.handler(own, secret=os.environ["SECRET"])
    host, port = os.environ["BELFRY_LISTEN"].split(":")
    ThreadingHTTPServer((host, int(port)), Receiver).serve_forever()
