"""Schedules a call to the URL in the first argument."""

import os
import sys
from datetime import timedelta

from belfry import Belfry

belfry = Belfry(os.environ.get("BELFRY_URL", "http://localhost:8080"), api_key=os.environ.get("BELFRY_API_KEY"))
orders = belfry.queue("orders")
task = orders.tasks.create(delay=timedelta(seconds=3), target={"url": sys.argv[1]}, payload={"orderId": 42})
print(task.id, "runs at", task.run_at)
