export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const limits = {
  idBytes: 200,
  payloadBytes: 256 * 1024,
  requestBytes: 16 * 1024 * 1024,
  jsonDepth: 64,
  batchTasks: 1000,
  /** Of all the batches that one api has not yet answered. */
  heldBatchItems: 100_000,
  afterIds: 100,
  /** How many different sets of members one unfinished task can be in. */
  watchesOnTask: 256,
  bundleTasks: 1000,
  bundleBytes: 4 * 1024 * 1024,
  queues: 10_000,
  apiKeys: 10_000,
  urlGroups: 1000,
  urlGroupEndpoints: 100,
  urlGroupBytes: 16 * 1024,
  signingSecrets: 10,
  tags: 8,
  tagBytes: 200,
  urlBytes: 4096,
  headers: 50,
  headerBytes: 16 * 1024,
  allowedTargets: 100,
  pemBytes: 64 * 1024,
  attempts: 10_000,
  retryDelays: 100,
  ruleLength: 1000,
  /** Of an rrule with the other lines of its event. */
  calendarLength: 32 * 1024,
  ruleDates: 500,
  rruleCount: 1000,
  timeoutMs: 30 * MINUTE_MS,
  leaseMs: 12 * HOUR_MS,
  openMs: 7 * DAY_MS,
  resultBytes: 64 * 1024,
  progressBytes: 1024,
  /** Ten of them, each character escaped, still fit in a record's history. */
  errorLength: 1000,
  takeWaitMs: MINUTE_MS,
  waitingTakes: 10_000,
  /** In each of the two trails. */
  auditEntries: 50_000,
  auditMs: 90 * DAY_MS,
  auditDetailBytes: 1024,
  earliestMs: Date.UTC(2000, 0, 1),
  aheadMs: 36_525 * DAY_MS,
} as const;

export const QUEUE_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/;
export const RESERVED_ID_PREFIX = "belfry:";
