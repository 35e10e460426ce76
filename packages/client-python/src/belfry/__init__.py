"""The client for Belfry, a scheduler that calls a URL at the time you ask."""

from ._client import AsyncBelfry, Belfry
from ._encode import RawJson
from ._errors import BatchError, BelfryError, ConnectionError, GiveUp, ItemResult, SignatureError, Snooze
from ._queue import AsyncQueueClient, QueueClient
from ._receive import Answer
from ._signature import Delivery, sign, verify
from ._tasks import new_id
from ._work.context import Context
from .models import ReceivedTask, TakenTask, Task

__all__ = [
    "Answer",
    "AsyncBelfry",
    "AsyncQueueClient",
    "BatchError",
    "Belfry",
    "BelfryError",
    "ConnectionError",
    "Context",
    "Delivery",
    "GiveUp",
    "ItemResult",
    "QueueClient",
    "RawJson",
    "ReceivedTask",
    "SignatureError",
    "Snooze",
    "TakenTask",
    "Task",
    "new_id",
    "sign",
    "verify",
]
