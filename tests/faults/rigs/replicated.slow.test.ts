import { describe } from "vitest";
import { testFaults } from "../suite.ts";

describe.each(["sentinel", "sentinel on disk", "cluster", "three brokers"])("%s", (kind) => testFaults(kind));
