import { withDeadline } from "@belfry/shared/platform";
import type { Admin } from "kafkajs";
import { type KafkaCluster, RETRY } from "./cluster.ts";

const ANSWER_WITHIN_MS = 2000;

/** Asks whether any broker answers, on a connection that it keeps until that fails. */
export class KafkaProbe {
  readonly #cluster: KafkaCluster;
  #admin: Admin | undefined;

  constructor(cluster: KafkaCluster) {
    this.#cluster = cluster;
  }

  async ask(): Promise<boolean> {
    this.#admin ??= this.#cluster.client.admin({ retry: RETRY });
    const admin = this.#admin;
    try {
      await withDeadline(
        admin.connect().then(() => admin.describeCluster()),
        ANSWER_WITHIN_MS,
      );
      return true;
    } catch {
      this.close();
      return false;
    }
  }

  close(): void {
    const admin = this.#admin;
    this.#admin = undefined;
    admin?.disconnect().catch(() => undefined);
  }
}
