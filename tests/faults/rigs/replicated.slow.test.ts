import { describe } from "vitest";
import { testFaults } from "../suite.ts";

describe.each(["sentinel", "cluster", "three brokers"])("%s", (kind) => testFaults(kind));
