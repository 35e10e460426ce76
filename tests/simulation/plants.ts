// Bugs that the simulation must find. Each replaces a piece of one file, and breaks one of `rules`.

const STORE = "packages/shared/src/store";

const plant = (file: string, old: string, planted: string, ...rules: string[]) => ({ file, old, new: planted, rules });

export const PLANTS = {
  "a frozen api passes a concurrency": plant(
    `${STORE}/rules/limit.lua`,
    " and permit.untilMs >= shard.nowMs",
    "",
    "over-concurrency",
  ),
  "a slow success closes a breaker": plant(
    `${STORE}/ops/limits/permits.lua`,
    "(limiter.probedAtMs or math.huge)",
    "0",
    "breaker",
  ),
  "a clock step strands a group": plant(
    `${STORE}/rules/groups.lua`,
    "math.min(task.letGoAtMs or 0, nowMs)",
    "(task.letGoAtMs or 0)",
    "stranded",
  ),
  "a create is answered before the replica has it": plant(
    `${STORE}/ops/tasks/request.ts`,
    "acknowledges: true",
    "acknowledges: false",
    "lost",
    "after-cancel",
    "early",
  ),
  "a task that starts ahead is not held": plant(
    "services/worker/src/attempt/attempts.ts",
    "surelyAtMs(reading, task.dueAtMs)",
    "surelyAtMs(reading, task.dueAtMs - 1)",
    "early",
  ),
  "a thawed worker sends though its lease has lapsed": plant(
    "services/worker/src/attempt/leases.ts",
    "performance.now() < this.endsAtMs - SEND_MARGIN_MS",
    "true",
    "needless-repeat",
    "after-cancel",
  ),
  "a running task can be moved": plant(
    `${STORE}/ops/tasks/move.lua`,
    'if task.inAttempt then return "running" end',
    "",
    "after-cancel",
    "early",
  ),
  "a result counts for whichever task has the id": plant(
    `${STORE}/ops/dispatch/finish.lua`,
    "not task or task.token ~= result.token",
    "not task",
    "lost",
    "needless-repeat",
    "overlap",
    "early",
  ),
  "a replacement does not wait for the attempt that it replaces": plant(
    `${STORE}/ops/tasks/create.lua`,
    "old and (old.inAttempt or old.blockedUntilMs > 0)",
    "false",
    "overlap",
    "over-concurrency",
  ),
  "a lease is renewed too late": plant(
    "services/worker/src/attempt/leases.ts",
    "this.lengthMs * (1 - RENEW_AFTER)",
    "0",
    "needless-repeat",
  ),
  "a lapsed lease wakes no poller": plant(
    `${STORE}/kernel/visits.lua`,
    "claimAtMs, requeueAtMs, trimAtMs",
    "claimAtMs, trimAtMs",
    "stranded",
  ),
  "a retry gives up its place in an ordered group": plant(
    `${STORE}/rules/groups.lua`,
    'return task.staysFirst and group.ordered and task.state == "scheduled"',
    "return false",
    "out-of-order",
  ),
  "a rate's slots are given out twice": plant(
    `${STORE}/ops/limits/permits.lua`,
    "firstSlotMs + (starts - 1) * intervalMs",
    "firstSlotMs - intervalMs / 2",
    "over-rate",
  ),
  "the fast path forgets a queue's expiry": plant(
    `${STORE}/rules/expiry.lua`,
    "return shard.settings.expiresAfterMs and shard.nowMs - shard.settings.expiresAfterMs",
    "",
    "expired",
  ),
  "the pause of everything holds only claims": plant(
    `${STORE}/rules/pause.lua`,
    ' or shard.isAllPaused and "all-paused"',
    "",
    "paused",
  ),
  "an expiry is reported to nobody": plant(
    `${STORE}/kernel/ending.lua`,
    '(state == "dead" or state == "expired")',
    'state == "dead"',
    "lost",
  ),
  "a schedule that is behind skips times": plant(
    "packages/shared/src/model/schedule/schedule.ts",
    'else if (due.misfire !== "all")',
    "else",
    "schedule",
  ),
  "no worker rescues": plant("services/worker/src/worker.ts", "isInCluster && rescue()", "false", "late"),
  "a claim reads tasks that are not due": plant(
    `${STORE}/ops/dispatch/claim.lua`,
    "local count, roomAhead",
    "sorted.upTo(shard.key.due, '+inf', 1000) local count, roomAhead",
    "scans",
  ),
  "a line's entry outlasts its task": plant(
    `${STORE}/kernel/filing.lua`,
    "if old and old ~= new then",
    "if old and task and task.state ~= 'cancelled' and old ~= new then",
    "miscounted",
    "logged-error",
    "stranded",
  ),
  "an erased task stays in the index of tags": plant(
    `${STORE}/kernel/filing.lua`,
    "if oldTags ~= newTags then",
    "if task and oldTags ~= newTags then",
    "left-over",
  ),
  "claims from before a clock step fill the window": plant(
    `${STORE}/ops/dispatch/claim.lua`,
    "shard.isPaused or input.republish",
    "shard.isPaused",
    "stranded",
  ),
  "a delay is stored too short": plant(
    `${STORE}/ops/tasks/create.lua`,
    "nowMs + request.delayMs",
    "nowMs + math.floor(request.delayMs * 0.99)",
    "early",
  ),
  "an open breaker has no cooldown": plant(
    `${STORE}/ops/limits/permits.lua`,
    "limiter.probeAtMs <= nowMs",
    "true",
    "breaker",
  ),
  "a breaker opens too late": plant(
    `${STORE}/ops/limits/permits.lua`,
    ">= settings.breakerFailures",
    "> settings.breakerFailures",
    "breaker",
  ),
  "a callback is lost after a clock step": plant(`${STORE}/ops/queues/copy.ts`, "    createdAtMs,\n", "", "lost"),
};
