import { deploy } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { startLoneRedis } from "@belfry/tests/servers";
import { onTestFinished } from "vitest";

export async function ownServer(kind: "memory" | "disk", config = []) {
  const server = await startLoneRedis(config, kind);
  onTestFinished(server.stop);
  return { ...server, url: server.env.BELFRY_REDIS_URL };
}

/** A standalone Belfry in the default namespace, until the test ends. */
export async function belfryOn(url: string, settings = {}) {
  const belfry = await deploy("standalone", { BELFRY_REDIS_URL: url }, { BELFRY_NAMESPACE: "belfry", ...settings });
  onTestFinished(belfry.stop);
  return belfry;
}

export async function ownTarget(answer?) {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  return receiver.target(answer);
}
