import type { Socket } from "node:net";
import { AbstractConnector, type RedisOptions } from "ioredis";
import { type Address, formatAddress } from "../address.ts";
import { messageOf } from "../errors.ts";
import { sleep, withDeadline } from "../wait.ts";
import { areMost, type Sentinels, type View, type Views } from "./sentinels.ts";

const LOOK_EVERY_MS = 125;
const VOUCH_WITHIN_MS = 250;

const NO_VIEWS: Views = { latest: [], fresh: [] };

const doubts = new WeakMap<object, () => Promise<number>>();

/**
 * How many replicas must have a write that this socket has carried, because one of them may have been promoted. The old
 * primary and its other replica go on for a moment after that, and what only they have is lost. So unless the sentinels
 * vouch for the primary, that is all of its replicas. Otherwise, and with no sentinels, it is 0.
 */
export const replicasInDoubt = (socket: object): Promise<number> | number => doubts.get(socket)?.() ?? 0;

/** A connector for ioredis, whose own asks one sentinel at a time, and hears of a failover only at its end. */
export function followPrimary(sentinels: Sentinels, open: (address: Address) => Socket): RedisOptions["Connector"] {
  function follow(socket: Socket, first: View): void {
    let { replicas } = first;
    const namesIt = ({ primary }: View): boolean => formatAddress(primary) === formatAddress(first.primary);

    async function look(): Promise<Views> {
      const views = await sentinels.views().catch(() => NO_VIEWS);
      // One that has been cut off for long may be the only one to answer.
      const current = views.latest.filter(({ epoch }) => epoch >= first.epoch || areMost(views.fresh));
      if (current.length > 0) replicas = Math.max(...current.map((view) => view.replicas));
      if (current.length > 0 && !current.some(namesIt)) socket.destroy(new Error("the sentinels name a new primary"));
      return views;
    }

    const timer = setInterval(look, LOOK_EVERY_MS).unref();
    socket.once("close", () => clearInterval(timer));
    doubts.set(socket, async () => {
      const { latest, fresh } = await withDeadline(look(), VOUCH_WITHIN_MS).catch(() => NO_VIEWS);
      const isSure = latest.every((view) => namesIt(view) && !view.isFailingOver);
      return isSure && areMost(fresh.filter((view) => !view.missesPrimary)) ? 0 : replicas;
    });
  }

  return class extends AbstractConnector {
    constructor(options: unknown) {
      super((options as { disconnectTimeout: number }).disconnectTimeout);
    }

    override check(info: { role?: string }): boolean {
      return info.role !== "slave";
    }

    /** ioredis calls it for each command that a former primary refuses. */
    override disconnect(): void {
      if (this.connecting) super.disconnect();
    }

    async connect(emit: (event: string, error: Error) => void): Promise<Socket> {
      for (this.connecting = true; this.connecting; await sleep(LOOK_EVERY_MS)) {
        const { latest } = await sentinels.views().catch((error) => {
          if (this.connecting) emit("error", new Error(`no sentinel names the primary: ${messageOf(error)}`));
          return NO_VIEWS;
        });
        const [view] = latest;
        if (!view || !this.connecting) continue;
        const socket = open(view.primary).once("error", (error) => {
          this.firstError = error;
        });
        follow(socket, view);
        this.stream = socket;
        return socket;
      }
      throw new Error("Connection is closed.");
    }
  };
}
