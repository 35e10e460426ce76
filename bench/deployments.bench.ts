// Follows the commands of the README and of docs/guides/backups.md, on a test bed that was started with --empty:
// scripts/testbed exec -- scripts/bench deployments [PATTERN]
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { launch } from "@belfry/cli/servers/child";
import { apiClient } from "@belfry/tests/client";
import { startReceiver } from "@belfry/tests/receiver";
import { range } from "@belfry/tests/until";
import { composed, eventually, installation, shell } from "../tests/testbed/cluster.ts";
import { cutOff } from "../tests/testbed/drills.ts";
import { runDrill } from "../tests/testbed/run.ts";
import { printTable } from "./support/figures.ts";

const HOST = process.env.TESTBED_ADDRESS;
const receiver = await startReceiver({ host: HOST });

/** The block of shell commands in a page that has `words`. */
const commandsIn = (page, words) =>
  [...readFileSync(page, "utf8").matchAll(/^```sh\n(.*?)\n```/gms)].find(([, block]) => block.includes(words))[1];

const noFault = ({ load }) => load.flows();

/** The README's first task, with this api and its key, and a target that pods can reach. */
async function deliversFirstTask(site) {
  await site.isWhole();
  const target = receiver.target();
  const curl = commandsIn("README.md", "order-42").replace("http://localhost:9000/expire", target.url);
  await shell(curl.replace("localhost:8080", `-f -H "authorization: Bearer $KEY" ${site.url}`), {
    KEY: await site.key(),
  });
  assert.equal((await target.received())[0].id, "order-42");
}

async function inNamespace(namespace, work) {
  try {
    return await work(installation(namespace));
  } finally {
    await shell(`kubectl delete namespace ${namespace} --ignore-not-found`);
  }
}

/** A claim on a folder that every node sees, as they would a file server's. */
async function claimBackups(namespace) {
  const path = "/var/tmp/belfry-testbed/backups";
  mkdirSync(path, { recursive: true });
  const sized = { accessModes: ["ReadWriteMany"], storageClassName: "" };
  const name = `backups-${Date.now()}`;
  const items = [
    {
      kind: "PersistentVolume",
      metadata: { name },
      spec: { ...sized, capacity: { storage: "10Gi" }, hostPath: { path } },
    },
    {
      kind: "PersistentVolumeClaim",
      metadata: { name: "backups", namespace },
      spec: { ...sized, volumeName: name, resources: { requests: { storage: "10Gi" } } },
    },
  ].map((item) => ({ apiVersion: "v1", ...item }));
  await shell(`chmod 777 ${path}; kubectl apply -f - <<<"$LIST"`, {
    LIST: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  });
}

async function restores(site, file, key, target) {
  await shell(commandsIn("docs/guides/backups.md", "create namespace").replace(/\$KEY\b/, key));
  await claimBackups(site.namespace);
  await shell(commandsIn("docs/guides/backups.md", "backup.restore").replace(/belfry-\d+-\d+\.rdb/, file));
  await site.isWhole();
  const api = apiClient(site.url).as(await site.key());
  assert.equal((await api.send("GET", "/v1/overview")).body.paused, true);
  await api.queue("kept").send("POST", "/resume");
  const { scheduled, running, succeeded } = await shell("sleep 5").then(api.queue("kept").counts);
  assert.deepEqual([scheduled, running, succeeded, target.deliveries.length], [999, 0, 0, 0]);
  await site.kubectl("exec deploy/belfry-api -- sh -c 'BELFRY_API_KEY=$BELFRY_ADMIN_KEY belfry resume'");
  await api.queue("kept").counted({ succeeded: 999, cancelled: 1, scheduled: 0 });
  await runDrill(site, noFault);
}

const WAYS = {
  async compose() {
    const [up, curl] = commandsIn("README.md", "docker compose up").split("\n");
    const compose = launch({
      command: "sh",
      args: ["-c", `exec ${up}`],
      logFile: "/var/tmp/belfry-testbed/logs/compose.log",
    });
    const site = composed;
    try {
      await Promise.race([site.isWhole(), compose.exited.then(() => assert.fail("Compose has ended: see its log."))]);
      await shell(curl);
      await eventually(
        async () => (await shell("docker compose logs receiver")).includes("signature verified"),
        30_000,
      );
      return await runDrill(site, noFault);
    } finally {
      await compose.stop();
      await shell("docker compose down -v --rmi local");
    }
  },

  kustomize: () =>
    inNamespace("belfry", async (site) => {
      await shell(commandsIn("README.md", "docker push"));
      await shell(commandsIn("README.md", "kubectl apply -k"));
      await deliversFirstTask(site);
      return runDrill(site, noFault);
    }),

  async "Helm, with a backup under load that is restored into a new namespace"() {
    const target = receiver.target();
    const { verdict, file, key, webhookIds } = await inNamespace("belfry", async (site) => {
      await shell(commandsIn("README.md", "docker push"));
      await shell(commandsIn("README.md", "helm install"));
      await deliversFirstTask(site);
      const queue = apiClient(site.url)
        .as(await site.key())
        .queue("kept");
      await queue.configure({ target: { url: target.url } });
      await queue.send("POST", "/pause");
      await queue.createAll(range(1000).map((id) => ({ id })));
      await queue.cancel(0);
      await claimBackups("belfry");
      await shell(commandsIn("docs/guides/backups.md", "helm upgrade"));
      let log;
      const verdict = await runDrill(site, async () => {
        log = await shell(commandsIn("docs/guides/backups.md", "create job"));
      });
      return {
        verdict,
        file: /Wrote (\S+\.rdb)/.exec(log)[1],
        key: await shell(commandsIn("docs/guides/backups.md", "jsonpath")),
        webhookIds: (await queue.list("state=scheduled&limit=1000")).map(({ webhookId }) => webhookId),
      };
    });
    await inNamespace("restored", (site) => restores(site, file, key, target));
    assert.deepEqual(target.deliveries.map(({ headers }) => headers["webhook-id"]).sort(), webhookIds.sort());
    return verdict;
  },

  "Helm with standalone, the primary's node cut off, and a new installation on its volumes": () =>
    inNamespace("belfry", async (site) => {
      const install = () => shell(`${commandsIn("README.md", "helm install")} --set standalone=true`);
      await install();
      await deliversFirstTask(site);
      const verdict = await runDrill(site, cutOff((await site.primary()).spec.nodeName, { untilNoticed: false }));
      await assert.rejects(
        shell("helm -n belfry upgrade belfry k8s/chart --reuse-values --set redis.bundled=false"),
        /BELFRY_REDIS_URL of your own Redis/,
      );
      await shell("helm -n belfry uninstall belfry --wait --cascade foreground");
      await install();
      await site.isWhole();
      const api = apiClient(site.url).as(await site.key());
      await api.queue("orders").reaches("order-42", "succeeded");
      return verdict;
    }),
};

const rows = [];
for (const [name, way] of Object.entries(WAYS).filter(([name]) => new RegExp(process.argv[2] ?? "").test(name))) {
  const { traffic, repeats, latest } = await way();
  rows.push([name, traffic.tasks, repeats, (latest.latenessMs / 1000).toFixed(2)]);
  console.error(rows.at(-1).join(" | "));
}
printTable(["deployed with", "tasks", "repeated", "latest task, s"], rows);
process.exit();
