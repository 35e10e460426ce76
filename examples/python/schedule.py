"""Schedules a call to the URL in the first argument."""

import sys
from datetime import datetime, timedelta, timezone

from belfry import post

run_at = datetime.now(timezone.utc) + timedelta(seconds=3)
task = post(
    "/v1/queues/orders/tasks",
    {"runAt": run_at.isoformat(), "target": {"url": sys.argv[1]}, "payload": {"orderId": 42}},
)
print(task["id"], "runs at", task["runAt"])
