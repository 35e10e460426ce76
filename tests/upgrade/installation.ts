import { command } from "@belfry/tests/command";
import { newNamespace } from "@belfry/tests/namespace";
import { until } from "@belfry/tests/until";
import { restartableService } from "../faults/rig.ts";

export const ROLES = ["api", "poller", "worker"];

/** One of each service of an earlier release, whose `program` is given. */
export async function installRelease(program: string, servers) {
  const [env, logs, all] = [{ ...servers, BELFRY_NAMESPACE: newNamespace() }, [], []];
  async function launch(role, options?) {
    const service = await restartableService(role, env, logs);
    all.push(service);
    // As users run it.
    await service.launch({ BELFRY_SKIP_WARM_UP: undefined }, options);
    return service;
  }
  const ready = (services) => Promise.all(services.map(({ process }) => process.ready(120_000)));
  const old = await Promise.all(ROLES.map((role) => launch(role, { program })));
  await ready(old);
  return {
    env,
    old,
    launch,
    ready,
    /** Today's services, once each has said that it stands by. */
    async standBy(roles = ROLES) {
      const services = await Promise.all(roles.map((role) => launch(role)));
      await until(() => services.every(({ process }) => process.output().includes("belfry upgrade")));
      return services;
    },
    upgrade: () => command(["upgrade"], env),
    stop: () => Promise.all(all.map(({ process }) => process.stop("SIGKILL"))),
  };
}
