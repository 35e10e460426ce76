import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { selfSigned } from "@belfry/tests/certificates";
import { newNamespace } from "@belfry/tests/namespace";
import { deploy, startService } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Etcd3 } from "etcd3";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { singleEtcd } from "../faults/topologies/etcd.ts";
import { kafkaBrokers } from "../faults/topologies/kafka.ts";
import { clusterRedis, sentinelRedis, singleRedis } from "../faults/topologies/redis.ts";

const dir = scratchDir();
const receiver = await startReceiver();
const started = [];
afterAll(async () => {
  await Promise.all(started.flatMap(({ nodes }) => nodes.map((node) => node.kill())));
  receiver.close();
  rmSync(dir, { recursive: true, maxRetries: 5 });
});

const [tls, stranger] = [await selfSigned(dir, "trusted"), await selfSigned(dir, "stranger")];
const tlsEnv = (prefix) => ({
  [`${prefix}_TLS_CA`]: tls.ca,
  [`${prefix}_TLS_CERT`]: tls.cert,
  [`${prefix}_TLS_KEY`]: tls.key,
});

function securedKafka() {
  const keystore = join(dir, "kafka.pem");
  writeFileSync(keystore, readFileSync(tls.key, "utf8") + readFileSync(tls.cert, "utf8"));
  const login = (module, options = "") => `org.apache.kafka.common.security.${module} required ${options};`;
  return kafkaBrokers(dir, 1, async (port, controllerPort) => ({
    formatArgs: ["256", "512"].flatMap((bits) => [
      "--add-scram",
      `SCRAM-SHA-${bits}=[name=belfry,password=kafka-password]`,
    ]),
    properties: {
      listeners: `SASL_SSL://127.0.0.1:${port},CONTROLLER://127.0.0.1:${controllerPort}`,
      "listener.security.protocol.map": "SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
      "inter.broker.listener.name": "SASL_SSL",
      "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
      "sasl.mechanism.inter.broker.protocol": "PLAIN",
      "listener.name.sasl_ssl.plain.sasl.jaas.config": login(
        "plain.PlainLoginModule",
        'username="belfry" password="kafka-password" user_belfry="kafka-password"',
      ),
      "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": login("scram.ScramLoginModule"),
      "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login("scram.ScramLoginModule"),
      "listener.name.sasl_ssl.ssl.client.auth": "required",
      "ssl.keystore.type": "PEM",
      "ssl.keystore.location": keystore,
      "ssl.truststore.type": "PEM",
      "ssl.truststore.location": tls.ca,
    },
  }));
}

/** Belfry's user may touch only its own prefix. */
async function securedEtcd(namespace) {
  const args = [
    `--cert-file=${tls.cert}`,
    `--key-file=${tls.key}`,
    `--trusted-ca-file=${tls.ca}`,
    "--client-cert-auth",
  ];
  const etcd = await singleEtcd(dir, { scheme: "https", args });
  const [rootCertificate, privateKey] = [readFileSync(tls.ca), readFileSync(tls.key)];
  const admin = new Etcd3({
    hosts: etcd.env.BELFRY_ETCD_ENDPOINTS,
    credentials: { rootCertificate, privateKey, certChain: rootCertificate },
  });
  for (const name of ["root", "belfry"]) {
    await admin.role(name).create();
    await (await admin.user(name).create(`etcd-password-of-${name}`)).addRole(name);
  }
  await admin.role("belfry").grant({ permission: "Readwrite", range: admin.range({ prefix: `/${namespace}/` }) });
  await admin.auth.authEnable();
  admin.close();
  return etcd;
}

let env;
beforeAll(async () => {
  const namespace = newNamespace();
  started.push(await singleRedis(dir, { tls }), await securedEtcd(namespace), await securedKafka());
  await started[0].nodes[0].cli(
    "acl",
    "setuser",
    "belfry",
    "on",
    ">acl-password",
    `~${namespace}:*`,
    `&${namespace}:*`,
    "+@all",
    "-@dangerous",
    "+info",
  );
  env = Object.assign(
    {},
    ...started.map((server) => server.env),
    ...["REDIS", "KAFKA", "ETCD"].map((name) => tlsEnv(`BELFRY_${name}`)),
    {
      BELFRY_NAMESPACE: namespace,
      BELFRY_REDIS_URL: `rediss://belfry:acl-password@localhost:${started[0].nodes[0].port}`,
      BELFRY_KAFKA_USERNAME: "belfry",
      BELFRY_KAFKA_PASSWORD: "kafka-password",
      BELFRY_ETCD_USERNAME: "belfry",
      BELFRY_ETCD_PASSWORD: "etcd-password-of-belfry",
    },
  );
});

async function expectDelivers(belfry, name) {
  const [queue, { url }] = [belfry.api.queue(name), receiver.target()];
  await queue.createAll(range(200).map(() => ({ target: { url } })));
  await queue.counted({ succeeded: 200 });
  // A poller would also deliver without etcd, but would own nothing.
  await until(async () => (await belfry.api.send("GET", "/v1/cluster")).body.partitions.every(({ owner }) => owner));
  expect(belfry.output()).not.toMatch(/-password|"level":"error"/);
}

test.each(["plain", "scram-sha-256", "scram-sha-512"])(
  "tasks flow with mutual TLS and credentials on every server, and SASL %s",
  async (mechanism) => {
    const belfry = await deploy("cluster", env, { ...env, BELFRY_KAFKA_SASL_MECHANISM: mechanism }, [
      "api",
      "poller",
      "worker",
    ]);
    onTestFinished(() => Promise.all(belfry.services.map((service) => service.stop())));
    await expectDelivers(belfry, mechanism);
  },
);

test.each([
  ["BELFRY_REDIS_URL", () => ({ BELFRY_REDIS_URL: env.BELFRY_REDIS_URL.replace("acl-", "wrong-") }), /WRONGPASS/],
  ["BELFRY_KAFKA_BROKERS", () => ({ BELFRY_KAFKA_PASSWORD: "wrong-password" }), /authentication failed/i],
  ["BELFRY_ETCD_ENDPOINTS", () => ({ BELFRY_ETCD_PASSWORD: "wrong-password" }), /authentication failed/i],
  ["BELFRY_REDIS_URL", () => ({ BELFRY_REDIS_TLS_CA: stranger.ca }), /certificate/],
  ["BELFRY_KAFKA_BROKERS", () => ({ BELFRY_KAFKA_TLS_CA: stranger.ca }), /certificate/],
  ["BELFRY_ETCD_ENDPOINTS", () => ({ BELFRY_ETCD_TLS_CA: stranger.ca }), /certificate/],
])(
  "a wrong password or an untrusted server is one line that names %s and the cause (%#)",
  async (setting, wrong, why) => {
    const poller = await startService("poller", { ...env, ...wrong() });
    onTestFinished(() => poller.stop("SIGKILL"));
    expect(
      await until(() =>
        poller
          .output()
          .split("\n")
          .find((line) => line.includes(`(${setting}) is unavailable`)),
      ),
    ).toMatch(why);
    expect(poller.output()).not.toMatch(/(wrong|acl|kafka|etcd)-password/);
  },
);

test.each([
  ["Sentinel", sentinelRedis],
  ["Redis Cluster", clusterRedis],
])("tasks flow through %s with TLS and a password", async (name, topology) => {
  const redis = await topology(dir, { tls });
  started.push(redis);
  const belfry = await deploy("standalone", redis.env, { ...redis.env, ...tlsEnv("BELFRY_REDIS") });
  onTestFinished(belfry.stop);
  await expectDelivers(belfry, name.replace(" ", "-"));
});
