import { Alarm, formatAddress, type Log, Outage, withDeadline } from "@belfry/shared/platform";
import { CALL_DEADLINE_MS, type EtcdSettings, Session } from "./etcd-session.ts";
import type { Ownership } from "./ownership.ts";

const TURN_MS = 600;
/** Listing is most of what an idle poller costs, so with no hint of a change it waits this long. */
const LIST_EVERY_MS = 2000;

/*
 * Each poller has one lease. Under it are a key that says it is alive, and a key for each partition that it owns.
 * The lease only divides the work: every script is safe from two pollers at once. So on any doubt, a poller polls
 * everything and asks etcd again.
 */
export function etcdOwnership(settings: EtcdSettings, partitions: number[], log: Log): Ownership {
  const outage = new Outage(log, `etcd at ${settings.endpoints.map(formatAddress).join(",")} (BELFRY_ETCD_ENDPOINTS)`);

  return async ({ id: pollerId, isFit, assign, noteTurn }, signal) => {
    const changed = new Alarm();
    let session: Session | undefined;
    // After a failed turn the lease may well be alive, and its keys with it.
    let leaseId: string | undefined;
    let listAtMs = 0;
    function listSoon(): void {
      listAtMs = 0;
      changed.ring();
    }
    for (let turn = 0; !signal.aborted; turn++) {
      try {
        session ??= new Session(settings, turn, pollerId, listSoon);
        if (isFit()) {
          const renewedId = await withDeadline(session.renew(leaseId), CALL_DEADLINE_MS);
          const mustList = renewedId !== leaseId || performance.now() >= listAtMs;
          leaseId = renewedId;
          if (mustList) {
            listAtMs = performance.now() + LIST_EVERY_MS;
            assign(await withDeadline(session.rebalance(leaseId, partitions), 2 * CALL_DEADLINE_MS));
          }
        } else {
          assign({ owned: [], polled: [] });
          // Forgotten first: if it cannot be revoked, it expires.
          const givenUp = leaseId;
          leaseId = undefined;
          if (givenUp) {
            log.warn("This poller gives up its partitions until it reaches both Redis and Kafka again.");
            await withDeadline(session.revoke(givenUp), CALL_DEADLINE_MS);
          }
          // Only to know whether etcd answers.
          await withDeadline(session.list(), CALL_DEADLINE_MS);
        }
        outage.succeeded();
        noteTurn(true);
      } catch (error) {
        assign({ owned: [], polled: isFit() ? partitions : [] });
        noteTurn(false);
        outage.failed(session ? await session.explain(error) : error);
        // A new client forgets gRPC's long backoff, a silent socket and an expired token.
        session?.close();
        session = undefined;
        listAtMs = 0;
      }
      await changed.wait(TURN_MS, signal);
    }
    if (session && leaseId) await withDeadline(session.revoke(leaseId), CALL_DEADLINE_MS).catch(() => undefined);
    session?.close();
  };
}
