"""Verifies deliveries, and prints them."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

webhook = Webhook(os.environ["SIGNING_SECRET"])


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            # A task with no payload has an empty body, which verify would fail to parse.
            webhook.verify(body, dict(self.headers), json_parse=False)
        except WebhookVerificationError:
            return self.send_error(401)
        payload = json.loads(body) if body else None
        # A delivery can repeat. Every repeat has the same webhook-id.
        print(self.headers["webhook-id"], json.dumps(payload), flush=True)
        self.send_response(204)
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 9000))), Receiver).serve_forever()
