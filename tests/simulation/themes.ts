/**
 * Some bugs need five things at once, which chance alone would rarely give. So most runs have a theme: those features
 * for sure, and any others by chance. Most of their faults come at the calls in `aims`: half of those, or
 * `strikesBefore`, just before the call leaves.
 */
export const THEMES = [
  {
    features: [
      "two of each",
      "one of each role at a time",
      "pull",
      "concurrency",
      "a backlog",
      "slow work",
      "long faults",
      "a process freezes",
    ],
    aims: ["take"],
    strikesBefore: 0.85,
  },
  {
    features: [
      "two of each",
      "one of each role at a time",
      "rate",
      "concurrency",
      "breaker",
      "batches",
      "outages of targets",
      "changes of settings",
      "a process gets late replies",
      "a process sends late requests",
    ],
    aims: ["start", "permits", "permits"],
  },
  {
    features: ["groups", "concurrency", "old backlogs", "a backlog", "slow work", "Redis's clock steps back"],
    aims: ["finish", "start"],
  },
  {
    features: [
      "two of each",
      "one of each role at a time",
      "cancels",
      "replacements",
      "moves",
      "long faults",
      "a process freezes",
      "a process dies",
    ],
    aims: ["request", "request", "start", "finish"],
  },
  {
    features: [
      "202",
      "slow work",
      "silent holders",
      "replacements",
      "cancels",
      "forced cancels",
      "a process stops",
      "a process loses a reply to a reset",
    ],
    aims: ["finish", "extend"],
  },
  {
    features: [
      "after",
      "tags",
      "two queues",
      "refusals",
      "slow work",
      "cancels",
      "replacements",
      "redrives",
      "purges",
      "retention",
      "deletions of queues",
      "a process dies",
    ],
    aims: ["watch", "read-news", "hear", "create"],
  },
  {
    features: ["bundle", "groups", "batches", "failures", "own targets", "priorities", "hours"],
    aims: ["start", "finish", "request"],
  },
  { features: ["priorities", "concurrency", "rate", "a backlog", "batches", "slow work"], aims: ["permits"] },
  {
    features: ["groups", "endpoints", "perGroup", "group breakers", "pauses on dead", "failures", "refusals", "logs"],
    aims: ["change-group", "finish", "start"],
  },
  // Faults excuse much of what limits get wrong, so this one brings none.
  { features: ["breaker", "failures", "outages of targets"], aims: ["permits"] },
];
