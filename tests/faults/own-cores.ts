// Two files of fault tests run at once, and each keeps to half of the cores with all that it starts. Otherwise the start
// of one's servers starves the other, whose leases then lapse with no fault to excuse it.
import { execFileSync } from "node:child_process";
import { range } from "@belfry/tests/until";

const taskset = (...args) => execFileSync("taskset", args.map(String), { encoding: "utf8" });

const mask = BigInt(`0x${taskset("-p", process.ppid).split(":")[1].trim()}`);
const cores = range(mask.toString(2).length).filter((core) => (mask >> BigInt(core)) & 1n);
const half = Number(process.env.VITEST_POOL_ID) % 2;
if (cores.length > 1) taskset("-acp", cores.filter((_, index) => index % 2 === half).join(), process.pid);
