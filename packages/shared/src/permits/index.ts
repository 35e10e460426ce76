// How workers and apis get a limited queue's permits, and tell its limiter what came of them.

export { type Demand, PermitClient, type PermitContext, type Permits } from "./client.ts";
export { reportEndings } from "./news.ts";
