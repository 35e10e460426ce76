// Upgrades 0.2.0 under load by the steps of docs/guides/upgrading.md, on a test bed that was started with --empty:
// scripts/testbed exec -- scripts/bench bed-upgrade [PATTERN]
import assert from "node:assert/strict";
import { apiClient } from "@belfry/tests/client";
import { checkOutRelease } from "@belfry/tests/release";
import { scratchDir } from "@belfry/tests/servers";
import { composed, eventually, installation, shell } from "../tests/testbed/cluster.ts";
import { runDrill } from "../tests/testbed/run.ts";
import { printTable } from "./support/figures.ts";

const IMAGE = "registry.example.com/belfry";
const [released, manifests] = [scratchDir(), scratchDir()];
// The bed has no route out. So the release is built from what `scripts/bench upgrade` has left in the package manager's
// cache, and its image has only the last stage of its Dockerfile.
await checkOutRelease("0.2.0", released);
await shell(
  `cd ${released} && npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts && node scripts/build.js
  rm -r .dockerignore node_modules && npx --yes pnpm@10 install --frozen-lockfile --ignore-scripts --prod
  sed -n '/^FROM [^ ]*$/,$p' Dockerfile | sed 's#--from=[a-z]* /src/##' >last-stage && mv last-stage Dockerfile`,
  { npm_config_offline: "true", CI: "true" },
);

async function upgrade(site, steps) {
  const formatOf = async () =>
    (
      await apiClient(site.url)
        .as(await site.key())
        .send("GET", "/v1/cluster")
    ).body.format;
  // The release only prefers to spread its pods, so one node may have all of a service until the upgrade.
  await site.isReady();
  assert.equal(await formatOf(), 2);
  const verdict = await runDrill(site, ({ load }) => load.upgrading(steps), { mayFailCreates: true });
  assert.equal(await formatOf(), 3);
  return verdict;
}

const WAYS = {
  async "Docker Compose"() {
    const site = composed;
    try {
      await shell(`cd ${released} && docker compose up --build --detach`);
      return await upgrade(site, () => shell("docker compose up --build --detach").then(site.isWhole));
    } finally {
      await shell("docker compose logs >/var/tmp/belfry-testbed/logs/compose.log; docker compose down -v --rmi local");
    }
  },

  async Kubernetes() {
    const site = installation();
    await shell(`docker build -t ${IMAGE}:0.2.0 ${released} && docker push ${IMAGE}:0.2.0`);
    await shell(`docker build -t ${IMAGE}:next . && docker push ${IMAGE}:next`);
    await shell(`cp -r k8s/. ${manifests} && sed -i 's/newTag: .*/newTag: next/' ${manifests}/base/kustomization.yaml`);
    await shell(`cd ${released} && scripts/k8s-secrets && kubectl apply -k k8s/with-servers`);
    const apis = async (tag) =>
      (await site.list("pods -l app.kubernetes.io/name=belfry-api"))
        .filter(({ spec }) => spec.containers[0].image.endsWith(tag))
        .map(({ metadata }) => metadata.name);
    const verdict = await upgrade(site, async () => {
      await shell(`kubectl apply -k ${manifests}/with-servers`);
      const standsBy = async (pod) => (await site.kubectl(`logs ${pod}`)).includes("Standing by") && pod;
      const pod = await eventually(async () => standsBy((await apis(":next"))[0]));
      await site.kubectl(`exec ${pod} -- belfry upgrade`);
      await site.kubectl(`delete pod ${(await apis(":0.2.0")).join(" ")}`);
      await site.isWhole();
    });
    await shell("kubectl delete namespace belfry");
    return verdict;
  },
};

const rows = [];
for (const [name, way] of Object.entries(WAYS).filter(([name]) => new RegExp(process.argv[2] ?? "").test(name))) {
  const { traffic, repeats, latest, errors } = await way();
  const latestS = (latest.latenessMs / 1000).toFixed(1);
  rows.push([name, traffic.tasks, repeats, latestS, errors.length]);
  console.error(rows.at(-1).join(" | "));
}
await shell(`rm -r ${released} ${manifests}`);
printTable(["upgraded with", "tasks", "repeated", "latest task, s", "failed creates, of 5 a second"], rows);
process.exit();
