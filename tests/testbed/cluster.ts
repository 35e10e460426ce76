// What a drill can do to the test bed. It runs under `scripts/testbed exec`.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { groupBy } from "@belfry/shared/platform";
import { until } from "@belfry/tests/until";

export const NODES = ["node-1", "node-2", "node-3"];
export const REDIS_PODS = ["belfry-redis-0", "belfry-redis-1", "belfry-redis-2"];

/** It yields the CPU, so that the receiver in this process notes each arrival in time. */
export async function shell(script: string, env = {}): Promise<string> {
  const options = { timeout: 900_000, maxBuffer: 2 ** 26, env: { ...process.env, ...env } };
  return (
    await promisify(execFile)("nice", ["-n", "19", "bash", "-eo", "pipefail", "-c", script], options)
  ).stdout.trim();
}

/** Each look starts kubectl, which takes CPU from the pods. */
export const eventually = (condition, withinMs = 420_000) =>
  until(async () => (await condition().catch(() => false)) || void (await shell("sleep 2")), withinMs);

const isHealthy = () => eventually(async () => (await shell("docker compose ps")).match(/\(healthy\)/g).length === 9);

/** The Belfry of Docker Compose, as far as a drill's load needs it. */
export const composed = {
  url: "http://localhost:8080",
  key: async () => "",
  epoch: async () => 0,
  logs: () => shell("docker compose logs --no-log-prefix poller"),
  isReady: isHealthy,
  isWhole: isHealthy,
};

/** The Belfry in one namespace. */
export function installation(namespace = "belfry") {
  const kubectl = (args: string) => shell(`kubectl -n ${namespace} ${args}`);
  const list = async (kinds: string) => JSON.parse(await kubectl(`get ${kinds} -o json`)).items;
  const redis = (pod: string, args: string) => kubectl(`exec ${pod} -c redis -- redis-cli ${args}`);
  const sentinelsView = async (name: string) =>
    new RegExp(`^${name}\n(.*)`, "m").exec(await redis(REDIS_PODS[0], "-p 26379 sentinel master belfry"))[1];
  /** Waits until every pod is ready and up to date. */
  const isReady = () =>
    eventually(async () => {
      const sets = await list("deployments,statefulsets");
      return (
        sets.length > 0 &&
        sets.every(({ metadata, spec, status }) => {
          const counts = [status.replicas, status.readyReplicas, status.updatedReplicas];
          return status.observedGeneration === metadata.generation && counts.every((n) => n === spec.replicas && n > 1);
        })
      );
    });
  return {
    namespace,
    url: `http://belfry-api.${namespace}.svc.cluster.local:8080`,
    kubectl,
    list,
    redis,
    key: () => kubectl("get secret belfry-admin -o 'jsonpath={.data.key}' | base64 -d"),
    logs: () => kubectl("logs -l 'app.kubernetes.io/name in (belfry-poller,belfry-api)' --tail -1"),
    /** It rises with each failover or handover. */
    epoch: async () => Number(await sentinelsView("config-epoch")),
    async primary() {
      const address = await sentinelsView("ip");
      const { metadata } = (await list("services")).find(({ spec }) => spec.clusterIP === address);
      return (await list("pods")).find((pod) => `${pod.metadata.name}-stable` === metadata.name);
    },
    isReady,
    /** Waits until it is ready, and checks that no node has all of a service. */
    async isWhole() {
      await isReady();
      const pods = (await list("pods -l '!job-name'")).filter(({ metadata }) => !metadata.deletionTimestamp);
      for (const [name, own] of groupBy(pods, ({ metadata }) => metadata.labels["app.kubernetes.io/name"]))
        if (new Set(own.map(({ spec }) => spec.nodeName)).size < 2) throw new Error(`One node has all of ${name}.`);
    },
  };
}
