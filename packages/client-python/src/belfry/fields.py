"""What requests take, and the settings that replies give back. Each name is the API's, in snake case."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict

#: Text such as "30s" or "1h 30m". A bare number is refused, because it names no unit.
Duration = timedelta | str
#: A naive datetime needs a `timezone` beside it. A number counts from 1970.
Time = datetime | str | float
Name = str | int
State = Literal["scheduled", "running", "succeeded", "dead", "cancelled", "expired"]
Access = Literal["read", "write", "manage"]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

Hours = TypedDict("Hours", {"from": str, "to": str, "days": Sequence[Weekday], "timezone": str}, total=False)


class OAuth2(TypedDict, total=False):
    token_url: str
    client_id: str
    client_secret: str
    scope: str
    audience: str
    auth: Literal["basic", "basic-raw", "form"]
    params: dict[str, str]


class Tls(TypedDict, total=False):
    ca: str
    cert: str
    key: str


class Target(TypedDict, total=False):
    """A `url` or a `topic`. Only a queue's or a group's may have `oauth2` and `tls`."""

    url: str
    method: Literal["POST", "PUT", "PATCH", "DELETE", "GET"]
    topic: str
    key: str
    headers: dict[str, str]
    oauth2: OAuth2
    tls: Tls


class Retry(TypedDict, total=False):
    max_attempts: int | None
    initial_delay: Duration | None
    max_delay: Duration | None
    factor: float | None
    jitter: bool | None
    delays: Sequence[Duration] | None


class After(TypedDict, total=False):
    queue: str
    group: Name
    ids: Sequence[Name]
    tag: str
    delay: Duration
    always: bool


class Rate(TypedDict):
    limit: int
    per: Duration


class Breaker(TypedDict, total=False):
    """Only a group's may have `pause_after`."""

    failures: int
    cooldown: Duration
    pause_after: Duration


class Bundle(TypedDict, total=False):
    max: int
    wait: Duration


class Defaults(TypedDict, total=False):
    target: Target | None
    retry: Retry | None
    timeout: Duration | None
    expires_after: Duration | None
    hours: Hours | None
    on_failure: Target | None
    on_success: Target | None


class Content(Defaults, total=False):
    group: Name | None
    priority: int | None
    payload: Any
    body: str | bytes | None
    body_base64: str | None
    content_type: str | None
    path: str | None
    tags: Sequence[str] | None


class When(TypedDict, total=False):
    run_at: Time | None
    delay: Duration | None
    timezone: str | None


class TaskFields(Content, When, total=False):
    after: After | None


class NewTask(TaskFields, total=False):
    id: Name | None


class Filter(TypedDict, total=False):
    ids: Sequence[Name]
    group: Name
    tag: str
    schedule_id: str
    priority: int
    error: str
    error_kind: str
    state: State
    run_at_from: Time
    run_at_to: Time
    finished_from: Time
    finished_to: Time
    timezone: str


class BulkFilter(Filter, total=False):
    all: bool
    dry_run: bool


class Rule(TypedDict, total=False):
    cron: str
    dialect: Literal["vixie", "quartz", "spring", "aws"]
    every: Duration
    rrule: str
    timezone: str
    start_at: Time
    end_at: Time


class ScheduleFields(Content, Rule, total=False):
    max_runs: int
    overlap: Literal["allow", "skip"]
    misfire: Literal["latest", "all", "skip"]
    paused: bool


class NewSchedule(ScheduleFields):
    id: Name


class GroupLimits(TypedDict, total=False):
    concurrency: int | None
    ordered: bool | None
    rate: Rate | None
    breaker: Breaker | None
    pause_on_dead: bool | None


class GroupSettings(GroupLimits, total=False):
    hours: Hours | None
    target: Target | None


class QueueSettings(Defaults, total=False):
    retention: Duration | None
    dead_retention: Duration | None
    pull: bool | None
    lease: Duration | None
    concurrency: int | None
    rate: Rate | None
    breaker: Breaker | None
    per_group: GroupLimits | None
    bundle: Bundle | None
    spread: Duration | None
    allowed_targets: Sequence[str] | None
    keep_payloads: bool | None
    keep_response: bool | None
    max_tasks: int | None


class Quota(TypedDict, total=False):
    tasks: int | None
    queues: int | None
    rate: Rate | None


class KeyLimits(TypedDict, total=False):
    expires_at: Time | None
    timezone: str
    quota: Quota | None
