// Reads what people send, for the api and the command line alike: JSON, times and the schemas.

export { compactJson, ExactNumber, RawJson, readApiJson, readJson } from "./json.ts";
export { badField, PROBLEMS, Problem } from "./problem.ts";
export { quote, Refusal } from "./refusal.ts";
export { readTaskId } from "./schemas/after.ts";
export { failure, heartbeat, snooze, success, takeBody } from "./schemas/attempt.ts";
export { check, checked, field, fields } from "./schemas/check.ts";
export {
  type GivenGroup,
  type GroupInput,
  groupBody,
  groupName,
  inGroup,
  ORDER_NEEDS_ONE,
  rateFields,
} from "./schemas/group.ts";
export { type GivenSettings, mergeSettings, settingsBody } from "./schemas/queue.ts";
export {
  documentedScheduleBatch,
  newSchedule,
  preview,
  type ScheduleInput,
  scheduleBatch,
  scheduleDeletion,
} from "./schemas/schedule.ts";
export { readUrl } from "./schemas/target.ts";
export {
  anyJson,
  documentedTaskBatch,
  movedTask,
  newTask,
  priority,
  refuseTimeout,
  replacingTask,
  type TaskInput,
  taskBatch,
  toRetry,
  toWhen,
} from "./schemas/task.ts";
export {
  flag,
  list,
  milliseconds,
  number,
  readName,
  readNewId,
  tag,
  time,
  timezone,
  withoutNulls,
} from "./schemas/values.ts";
export { type Decoder, decodeBody, decoderFor, wouldGarble } from "./text.ts";
export { readBounds } from "./time/bounds.ts";
export { readDuration } from "./time/duration.ts";
export { readInstant } from "./time/instant.ts";
export { nextRuns, prepareTiming, refuseNever, refuseSpent, toTiming, warmUpRule } from "./time/rule.ts";
export { readZone } from "./time/zone.ts";
