import { setTimeout as pause } from "node:timers/promises";
import { eventually, shell } from "./cluster.ts";

const isReplicated = (site) =>
  eventually(async () => {
    const { metadata } = await site.primary();
    return (await site.redis(metadata.name, "info replication")).match(/state=online/g)?.length === 2;
  });

/** Only the moment of the cut excuses a repeat, or the time until Redis takes writes again. */
export const cutOff =
  (node: string, { untilNoticed = true } = {}) =>
  async ({ site, load }) => {
    try {
      await load.interrupting(async () => {
        await shell(`scripts/testbed cut ${node}`);
        await load.accepts();
      });
      await load.flows();
      if (!untilNoticed) return;
      await site.kubectl(`wait --for condition=Ready=Unknown --timeout 120s node/${node}`);
      await pause(5000);
    } finally {
      await shell(`scripts/testbed heal ${node}`);
    }
    await site.kubectl(`wait --for condition=Ready --timeout 120s node/${node}`);
    await isReplicated(site);
  };

/** The other pods' sentinels lose the primary, while its replicas and Belfry still reach it. */
export async function hideFromSentinels({ site, load }) {
  const old = await site.primary();
  const onNode = (rules) =>
    shell(rules.map((rule) => `nsenter --net=/run/netns/${old.spec.nodeName} iptables -w ${rule}`).join(";"));
  const links = (await site.redis(old.metadata.name, "client list type replica")).matchAll(/ addr=([\d.]+):(\d+)/g);
  const rules = [...links].map(
    ([, from, port]) =>
      `PREROUTING -t raw -p tcp -s ${from} ! --sport ${port} -d ${old.status.podIP} --dport 6379 -j DROP`,
  );
  await load.interrupting(async () => {
    await onNode(rules.map((rule) => `-I ${rule}`));
    await eventually(async () => (await site.primary()).metadata.name !== old.metadata.name, 60_000).finally(() =>
      onNode(rules.map((rule) => `-D ${rule}`)),
    );
    await load.accepts();
  });
  await isReplicated(site);
}

export const restart =
  (what: string) =>
  async ({ site }) => {
    await site.kubectl(`rollout restart ${what}`);
    await site.kubectl(`rollout status --timeout 600s ${what}`);
  };

export const drain =
  (node: string) =>
  async ({ site }) => {
    try {
      await site.kubectl(`drain ${node} --timeout 400s`);
    } finally {
      await site.kubectl(`uncordon ${node}`);
    }
  };
