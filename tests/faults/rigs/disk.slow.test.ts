import { describe } from "vitest";
import { testFaults } from "../suite.ts";

describe.each(["disk", "sentinel on disk"])("%s", (kind) => testFaults(kind));
