"""Calls every method of QStash's Python SDK: use_sdk.py sync|async QSTASH_URL QSTASH_TOKEN."""

import asyncio
import inspect
import json
import sys
import threading
import time
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from qstash import AsyncQStash, QStash, Receiver
from qstash.errors import QStashError, SignatureError
from qstash.log import LogState

mode, base_url, token = sys.argv[1:]
client = (AsyncQStash if mode == "async" else QStash)(token, base_url=base_url, retry=False)
loop, called, deliveries = asyncio.new_event_loop(), set(), []


class Noted:
    """One of the client's parts, which notes what is called and waits for it."""

    def __init__(self, name):
        self.name = name

    def __getattr__(self, method):
        def call(*args, **fields):
            called.add((self.name, method))
            result = getattr(getattr(client, self.name), method)(*args, **fields)
            return loop.run_until_complete(result) if inspect.isawaitable(result) else result

        return call


PARTS = [name for name in vars(client) if name != "http"]
message, queue, schedule, url_group = map(Noted, ["message", "queue", "schedule", "url_group"])
dlq, log, signing_key, flow = map(Noted, ["dlq", "log", "signing_key", "flow_control"])


class Target(BaseHTTPRequestHandler):
    def do_POST(self):
        deliveries.append((self.path, self.headers, self.rfile.read(int(self.headers.get("content-length", 0)))))
        self.send_response(500 if self.path == "/fails" else 200)
        self.end_headers()
        self.wfile.write(b"answer")


server = ThreadingHTTPServer(("127.0.0.1", 0), Target)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}"


def until(condition):
    give_up_at = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < give_up_at
        time.sleep(0.02)
    return value


def received(path, count=1):
    until(lambda: sum(one[0] == path for one in deliveries) >= count)
    return [one[1:] for one in deliveries if one[0] == path]


def refusal(call, *args, **fields):
    try:
        call(*args, **fields)
    except (QStashError, SignatureError) as error:
        return str(error)
    return ""


def check_messages():
    path, binary = "/a%2Fb?x=%26&y=1", bytes(range(256))
    message.publish(url=url + path, body=binary, headers={"x-own": "1", "Content-Type": "image/png"})
    [(headers, body)] = received(path)
    assert (body, headers["x-own"], headers["content-type"]) == (binary, "1", "image/png")

    sent = message.publish_json(url=f"{url}/json", body=[1], callback=f"{url}/back", callback_headers={"x-back": "2"})
    [(headers, body)] = received("/back")
    told = json.loads(body)
    assert (headers["x-back"], told["sourceMessageId"], b64decode(told["body"])) == ("2", sent.message_id, b"answer")

    later = {"url": url, "delay": "1d"}
    first, second = message.batch_json([{**later, "body": 1, "content_based_deduplication": True}] * 2)
    assert (second.message_id, second.deduplicated) == (first.message_id, True)
    ids = [one.message_id for one in message.batch([{**later, "label": "l", "retries": 1}] * 4)]
    stored = message.get(ids[0])
    assert (stored.url, stored.label, stored.max_retries, stored.not_before - stored.created_at) == (url, "l", 1, 864e5)
    message.cancel(ids[0])
    assert "404" in refusal(message.get, ids[0])
    assert (message.cancel_many([]), message.cancel_many(ids[:3]), message.cancel_all()) == (0, 2, 2)
    states = [event.state for event in log.list(filter={"message_id": ids[0]}).logs]
    assert states == [LogState.CANCELED, LogState.CANCEL_REQUESTED, LogState.CREATED]


def check_queues():
    queue.upsert("q", paused=True)
    message.enqueue(queue="q", url=f"{url}/q", body="1")
    message.enqueue_json(queue="q", url=f"{url}/q", body=2)
    assert [(one.name, one.lag, one.paused, one.parallelism) for one in queue.list()] == [("q", 2, True, 1)]
    queue.resume("q")
    assert [body for _, body in received("/q", 2)] == [b"1", b"2"]
    queue.pause("q")
    assert queue.get("q").paused
    queue.delete("q")
    assert queue.list() == []


def check_flow_control():
    flow.pause("k")
    sent = message.publish(url=f"{url}/k", flow_control={"key": "k", "parallelism": 2, "rate": 5, "period": 60})
    info = flow.get("k")
    assert (info.wait_list_size, info.parallelism_max, info.rate_max, info.rate_period) == (1, 2, 5, 60)
    assert message.get(sent.message_id).flow_control.rate == 5
    flow.resume("k")
    received("/k")
    until(lambda: flow.get_global_parallelism().parallelism_count == 0)
    assert "501" in refusal(flow.pin, "k", {"rate": 1})
    assert "501" in refusal(flow.unpin, "k", {"rate": True})
    assert "501" in refusal(flow.reset_rate, "k")


def check_schedules():
    yearly = schedule.create_json(destination=url, cron="0 0 1 1 *", body=1, schedule_id="y", queue="nightly")
    often = schedule.create(destination=f"{url}/often", cron="* * * * * *", timeout=5)
    assert received("/often")[0][0]["upstash-schedule-id"] == often
    schedule.pause(often)
    stored = schedule.get(often)
    assert (stored.paused, stored.timeout, len(stored.last_schedule_states)) == (True, 5, 1)
    schedule.resume(often)
    assert not schedule.get(often).paused
    schedule.delete(often)
    assert [(one.schedule_id, one.queue, one.body) for one in schedule.list()] == [(yearly, "nightly", "1")]


def check_url_groups():
    url_group.upsert_endpoints("g", [{"url": f"{url}/g{n}", "name": f"n{n}"} for n in range(3)])
    url_group.remove_endpoints("g", [{"name": "n0"}])
    assert [one.url for one in message.publish(url_group="g")] == [one.url for one in url_group.get("g").endpoints]
    assert received("/g2")[0][0]["upstash-topic-name"] == "g"
    assert [len(one.endpoints) for one in url_group.list()] == [2]
    url_group.delete("g")
    assert url_group.list() == []


def check_dead_letters():
    message.batch([{"url": f"{url}/fails", "retries": 0, "body": "b"}] * 3)
    until(lambda: len(dlq.list(filter={"response_status": 500}).messages) == 3)
    ids = [one.dlq_id for one in dlq.list().messages]
    letter = dlq.get(ids[0])
    assert (letter.body, letter.response_status, letter.response_body) == ("b", 500, "answer")
    dlq.delete(ids[0])
    assert (dlq.delete_many([]), dlq.delete_many(ids), dlq.list().messages) == (0, 2, [])


def check_keys():
    def verdict(keys, path):
        message.publish(url=url + path, body="é")
        [(headers, body)] = received(path)
        verify = Receiver(keys.current, keys.next).verify
        return refusal(verify, signature=headers["upstash-signature"], body=body.decode(), url=url + path)

    first = signing_key.get()
    assert verdict(first, "/before") == ""
    second = signing_key.rotate()
    assert (verdict(first, "/old"), verdict(second, "/new")) == ("", "")
    signing_key.rotate()
    assert verdict(first, "/stale") != ""


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
methods = {(part, name) for part in PARTS for name in dir(getattr(client, part)) if not name.startswith("_")}
print("not called:", sorted(methods - called))
