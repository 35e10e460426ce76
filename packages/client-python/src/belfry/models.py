"""What replies hold. A time is an aware datetime, a duration is text, and a field that the reply lacks is None."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from .fields import Access, After, Breaker, Bundle, GroupLimits, Hours, Quota, Rate, Retry, State, Target

T = TypeVar("T")


@dataclass(kw_only=True)
class Page(Generic[T]):
    items: list[T]
    #: None only on the last page. A page may be short or empty.
    next_cursor: str | None = None


@dataclass(kw_only=True)
class Attempt:
    started_at: datetime
    duration_ms: int
    status: int | None = None
    error: str | None = None
    response: str | None = None


@dataclass(kw_only=True)
class GroupTest(Attempt):
    succeeded: bool
    webhook_id: str


@dataclass(kw_only=True)
class Change:
    action: str
    at: datetime
    key: str | None = None


@dataclass(kw_only=True)
class TaskName:
    queue: str
    id: str
    group: str | None = None


@dataclass(kw_only=True)
class _Content:
    id: str
    group: str | None = None
    payload: Any = None
    body: str | None = None
    body_base64: str | None = None
    content_type: str | None = None
    priority: int | None = None
    tags: list[str] | None = None


@dataclass(kw_only=True)
class _Defaults:
    target: Target | None = None
    retry: Retry | None = None
    timeout: str | None = None
    expires_after: str | None = None
    hours: Hours | None = None
    on_failure: Target | None = None
    on_success: Target | None = None


@dataclass(kw_only=True)
class Task(_Content, _Defaults):
    queue: str
    state: State
    run_at: datetime
    created_at: datetime
    attempts: int
    webhook_id: str
    version: str
    path: str | None = None
    schedule_id: str | None = None
    next_attempt_at: datetime | None = None
    waiting_on: str | None = None
    after: After | None = None
    waiting_for: TaskName | None = None
    holds_group: bool = False
    interrupted: bool = False
    cancel_requested: bool = False
    final: bool = False
    changed_by: Change | None = None
    finished_at: datetime | None = None
    end_reason: str | None = None
    history: list[Attempt] | None = None
    progress: Any = None
    result: Any = None
    response: str | None = None
    payload_omitted: bool = False


@dataclass(kw_only=True)
class _Item(_Content):
    #: From 1.
    attempt: int
    run_at: datetime
    webhook_id: str
    schedule_id: str | None = None
    after_failed: int | None = None
    traceparent: str | None = None
    tracestate: str | None = None


@dataclass(kw_only=True)
class TakenTask(_Item):
    """An open attempt."""

    token: str
    lease_expires_at: datetime
    lease_ms: int
    timeout_ms: int | None = None


@dataclass(kw_only=True)
class ReceivedTask(_Item):
    """A delivery, or one item of a bundle. Of a single delivery, only its content and `webhook_id` are signed."""

    queue: str
    #: Where it is no JSON.
    data: bytes | None = None
    attempt_token: str | None = None


@dataclass(kw_only=True)
class Heartbeat:
    lease_expires_at: datetime
    cancel_requested: bool


@dataclass(kw_only=True)
class Counts:
    scheduled: int
    running: int
    succeeded: int
    dead: int
    cancelled: int
    expired: int
    #: Only a queue's have it.
    overdue: int | None = None

    def __getitem__(self, state: State) -> int:
        return int(getattr(self, state))


@dataclass(kw_only=True)
class TagCounts:
    counts: Counts
    exact: bool


@dataclass(kw_only=True)
class ErrorCount:
    error_kind: str
    count: int
    error: str


@dataclass(kw_only=True)
class BulkResult:
    count: int
    has_more: bool
    #: Of a cancel: those that had an attempt in progress.
    running: int | None = None
    #: Of a replay: those that have dropped their payload.
    gone: int | None = None


@dataclass(kw_only=True)
class Explanation:
    next: list[datetime]
    timezone: str
    description: str
    warnings: list[str]


@dataclass(kw_only=True)
class Schedule(_Content, _Defaults):
    queue: str
    timezone: str
    description: str
    warnings: list[str]
    overlap: str
    misfire: str
    paused: bool
    created_at: datetime
    runs: int
    path: str | None = None
    cron: str | None = None
    dialect: str | None = None
    every: str | None = None
    rrule: str | None = None
    start_at: datetime | None = None
    end_at: datetime | None = None
    max_runs: int | None = None
    next_run_at: datetime | None = None
    last_run_at: datetime | None = None
    last_task_id: str | None = None


@dataclass(kw_only=True)
class _Limited:
    paused: bool
    concurrency: int | None = None
    rate: Rate | None = None
    breaker: Breaker | None = None
    waiting_on: str | None = None
    breaker_opened_at: datetime | None = None
    next_probe_at: datetime | None = None


@dataclass(kw_only=True)
class Group(_Limited):
    group: str
    unfinished: int
    next_task_id: str | None = None
    ordered: bool | None = None
    pause_on_dead: bool | None = None
    hours: Hours | None = None
    target: Target | None = None
    paused_because: str | None = None
    held_until: datetime | None = None
    failing_since: datetime | None = None


@dataclass(kw_only=True)
class Queue(_Defaults, _Limited):
    name: str
    created_at: datetime
    retention: str
    dead_retention: str | None = None
    pull: bool = False
    lease: str | None = None
    per_group: GroupLimits | None = None
    bundle: Bundle | None = None
    spread: str | None = None
    allowed_targets: list[str] | None = None
    keep_payloads: bool = False
    keep_response: bool = False
    max_tasks: int | None = None


@dataclass(kw_only=True)
class CountedQueue(Queue):
    counts: Counts
    schedules: int
    oldest_overdue_at: datetime | None = None


@dataclass(kw_only=True)
class Step:
    at: datetime
    count: int


@dataclass(kw_only=True)
class Caller:
    access: str
    queues: list[str]
    name: str | None = None
    expires_at: datetime | None = None
    quota: Quota | None = None


@dataclass(kw_only=True)
class Key:
    id: str
    name: str
    queues: list[str]
    access: Access
    created_at: datetime
    last_used_at: datetime | None = None
    expires_at: datetime | None = None
    quota: Quota | None = None


@dataclass(kw_only=True)
class NewKey(Key):
    secret: str
    warning: str | None = None


@dataclass(kw_only=True)
class AuditEntry:
    at: datetime
    action: str
    detail: Any
    key: str | None = None
    queue: str | None = None


@dataclass(kw_only=True)
class Clock:
    now: datetime
    test: bool = True


@dataclass(kw_only=True)
class Upgrade:
    format: int
    previous_format: int


@dataclass(kw_only=True)
class Member:
    id: str
    version: str
    host: str
    pid: int
    clock_offset_ms: int
    rescued_last_minute: int | None = None


@dataclass(kw_only=True)
class Partition:
    id: int
    owner: str | None = None


@dataclass(kw_only=True)
class Node:
    medium: str
    used_bytes: int
    limit_bytes: int


@dataclass(kw_only=True)
class ServerHealth:
    name: str
    reached_by: int
    missed_by: int


@dataclass(kw_only=True)
class Cluster:
    servers: list[ServerHealth]
    format: int
    partitions: list[Partition]
    pollers: list[Member]
    workers: list[Member]
    redis: list[Node]


@dataclass(kw_only=True)
class Installation:
    has_poller: bool
    has_worker: bool
    servers: list[ServerHealth]
    is_rescuing: bool
    needs_upgrade: bool
    store_percent: int


@dataclass(kw_only=True)
class Failing:
    attempts: int
    since: datetime
    error: str


@dataclass(kw_only=True)
class DeadCount:
    name: str
    dead: int


@dataclass(kw_only=True)
class Attention(DeadCount):
    late_ms: int
    held_ms: int
    overdue: int
    expires_after: str | None = None
    waiting_on: str | None = None
    failing: Failing | None = None
    last_expired_at: datetime | None = None


@dataclass(kw_only=True)
class Minute:
    at: datetime
    succeeded: int
    failed: int
    lateness_p50_ms: int | None = None
    lateness_p99_ms: int | None = None


@dataclass(kw_only=True)
class Overview:
    installation: Installation
    paused: bool
    late_ms: int
    overdue: int
    held: int
    dead: int
    is_partial: bool
    queues: list[Attention]
    more_queues: int
    most_dead: list[DeadCount]
    minutes: list[Minute] | None = None
