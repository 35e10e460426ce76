"""Works through the pull queue "exports", one task at a time."""

import sys
import time

import requests

from belfry import Refused, post


def export(task: dict) -> dict:
    pages = task["payload"]["pages"]
    for page in range(pages):
        time.sleep(0.2)  # Your work goes here, in steps that are shorter than the lease.
        beat = post("/v1/attempts/heartbeat", {"token": task["token"], "progress": {"page": page + 1}})
        if beat["cancelRequested"]:
            raise RuntimeError("cancelled")
    return {"pages": pages}


def run(task: dict) -> None:
    try:
        verb, outcome = "succeed", {"result": export(task)}
    except (Refused, requests.RequestException):
        raise  # The task did not fail. Belfry gives it out again when its lease lapses.
    except Exception as error:
        verb, outcome = "fail", {"error": repr(error)}
    post(f"/v1/attempts/{verb}", {"token": task["token"], **outcome})


while True:
    try:
        for task in post("/v1/queues/exports/take", {"wait": "20s", "lease": "30s"})["items"]:
            run(task)
    except (Refused, requests.RequestException) as error:
        print(error, file=sys.stderr)
        time.sleep(1)
