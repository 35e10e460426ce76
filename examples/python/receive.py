"""Verifies deliveries, and prints them."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from belfry import Belfry, ReceivedTask


def show(task: ReceivedTask) -> None:
    # A delivery can repeat. Every repeat has the same webhook_id.
    print(task.webhook_id, json.dumps(task.payload), flush=True)


receive = Belfry().queue("orders").handler(show, secret=os.environ["SIGNING_SECRET"])


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        answer = receive(self.headers, self.rfile.read(int(self.headers.get("content-length", 0))))
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body.encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 9000))), Receiver).serve_forever()
