import sys
from datetime import datetime, timezone

from belfry_client import Client
from belfry_client.api.queues import patch_queue
from belfry_client.api.tasks import create_task
from belfry_client.models import NewTask, QueueSettings

client, queue = Client(base_url=sys.argv[1]), sys.argv[2]
run_at = datetime(2031, 3, 4, 14, 30, tzinfo=timezone.utc)
task = create_task.sync(queue, client=client, body=NewTask(id="a", run_at=run_at, payload={"n": 1}))
patched = patch_queue.sync(queue, client=client, body=QueueSettings(concurrency=7))
print(task.run_at.year, patched.concurrency)
