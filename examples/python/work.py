"""Works through the pull queue "exports"."""

import os
import time

from belfry import Belfry, Context, TakenTask


def export(task: TakenTask, context: Context) -> dict[str, int]:
    pages = task.payload["pages"]
    for page in range(pages):
        if context.signal.is_set():
            raise RuntimeError(context.reason)
        time.sleep(0.2)  # Your work goes here.
        context.progress({"page": page + 1})
    return {"pages": pages}


belfry = Belfry(os.environ.get("BELFRY_URL", "http://localhost:8080"), api_key=os.environ.get("BELFRY_API_KEY"))
belfry.queue("exports").work(export, concurrency=4)
