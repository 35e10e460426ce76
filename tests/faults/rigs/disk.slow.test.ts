import { describe } from "vitest";
import { isOfKills, testFaults } from "../suite.ts";

describe.each(["disk", "sentinel on disk"])("%s", (kind) => testFaults(kind, (name) => !isOfKills(name)));
