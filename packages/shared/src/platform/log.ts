import { type Logger, pino } from "pino";
import { errors } from "./metrics/registry.ts";

export type Log = Logger;

const ERROR_LEVEL = 50;

export function createLog(service: string, level: string): Log {
  return pino({
    level,
    base: { service, pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    hooks: {
      // Only a fault of Belfry's own is logged as an error.
      logMethod(args, write, severity) {
        if (severity >= ERROR_LEVEL) errors.inc({ source: "belfry" });
        write.apply(this, args);
      },
    },
  });
}
