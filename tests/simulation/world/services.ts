// Puts each role together as the `belfry` command does, without its HTTP server.
import { setMaxListeners } from "node:events";
import { Authenticator } from "@belfry/api/access/authenticator";
import { openContext } from "@belfry/api/context";
import { allRoutes } from "@belfry/api/routes/all";
import { etcdOwnership } from "@belfry/poller/ownership/etcd";
import { soleOwnership } from "@belfry/poller/ownership/ownership";
import { runPoller } from "@belfry/poller/poller";
import { aborted, parseRedisUrl, registry, TargetGuard } from "@belfry/shared/platform";
import { memoryReadyQueue } from "@belfry/shared/ready";
import { checkStore, connectStore, followStore, LEASE_MS } from "@belfry/shared/store";
import { runWorker } from "@belfry/worker/worker";
import { Process } from "./process.ts";
import { world } from "./world.ts";

const namespace = "belfry";
const ETCD = { namespace, endpoints: [{ host: "etcd", port: 2379 }] };
/** It remembers nothing that a run could see. */
const guard = new TargetGuard({ namespace, hasKafka: true, ownServers: () => [] });

const textOf = (args): string => args.find((arg) => typeof arg === "string");

const log = {
  error: (...args) => world.fail("logged-error", `${world.current.name}: ${textOf(args)} ${args[0].stack ?? ""}`),
  warn: (...args) => world.note(`logs: ${textOf(args)}`, args[0].queue),
  info: (...args) => log.warn(...args),
  debug() {},
  isLevelEnabled: () => false,
};

function work({ store }: Service, source, isInCluster: boolean, signal) {
  const { slots: concurrency, drainMs } = world.installation;
  const options = { namespace, concurrency, drainMs, leaseMs: LEASE_MS, isInCluster };
  return runWorker({ store, guard, source, producer: world.kafka.producer, log, ...options }, signal);
}

const poll = ({ store }: Service, parts, signal) => runPoller({ store, deadLetterTopic: true, log, ...parts }, signal);

const ROLES = {
  async api(service: Service, signal) {
    const { store } = service;
    const context = openContext({ store, guard: { refusal: () => undefined }, deadLetterTopic: true, log }, signal);
    service.routes = new Map(allRoutes(context, new Authenticator(store)).map((route) => [route.name, route]));
    await aborted(signal);
    service.routes = undefined;
    await Promise.all(service.requests);
  },
  poller(service: Service, signal) {
    const { publish, producer } = world.kafka;
    const ownership = etcdOwnership(ETCD, service.store.keys.partitions, log);
    return poll(service, { ownership, publish, reachReadyQueue: producer.connect }, signal);
  },
  worker: (service: Service, signal) => work(service, world.kafka.source, true, signal),
  standalone(service: Service, signal) {
    const ready = memoryReadyQueue();
    const ownership = soleOwnership(service.store.keys.partitions);
    return Promise.all([
      ROLES.api(service, signal),
      work(service, ready, false, signal),
      poll(service, { ownership, publish: ready.publish, reachReadyQueue: async () => undefined }, signal),
    ]);
  },
};

export class Service extends Process {
  role: keyof typeof ROLES;
  store;
  /** While it takes requests. */
  routes: Map<string, object> | undefined;
  requests = new Set<Promise<unknown>>();
  /** Its way to Redis. `cutOff` counts the faults that make it so. */
  cutOff = 0;
  requestsLateMs = 0;
  repliesLateMs = 0;
  /** When the last message that those have put off arrives. */
  lateUntilMs = 0;
  /** Since when it does its work. */
  readyAtMs = Number.POSITIVE_INFINITY;
  log = log;
  #stop = new AbortController();

  constructor(role: keyof typeof ROLES) {
    super(`${role}-${world.services.filter((other) => other.role === role).length + 1}`);
    this.role = role;
    world.services.push(this);
    setMaxListeners(0, this.#stop.signal);
    this.soon(() => this.#run().catch((error) => world.fail("crash", error.stack)));
  }

  does(role: string): boolean {
    return this.role === role || this.role === "standalone";
  }

  stop(): void {
    this.soon(() => this.#stop.abort());
  }

  async #run(): Promise<void> {
    const { partitions, minReplicas } = world.installation;
    const redis = { url: parseRedisUrl("redis://redis"), minReplicas };
    this.store = connectStore({ redis, namespace, partitions }, log);
    if (await checkStore(this.store, log, this.#stop.signal)) {
      void followStore(this.store, log, new AbortController().signal);
      // Each process has metrics of its own.
      registry.clear();
      this.readyAtMs = world.nowMs;
      await ROLES[this.role](this, this.#stop.signal);
    }
    world.note("has stopped");
    this.kill();
  }
}

export const liveServices = (): Service[] => world.services.filter(({ isDead }) => !isDead);
