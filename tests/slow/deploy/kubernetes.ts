import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { launch } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { cleanEnv, ROOT } from "@belfry/tests/processes";
import { programForTests } from "@belfry/tests/programs";
import { until } from "@belfry/tests/until";
import { run } from "./image.ts";

/** A real kube-apiserver on loopback. It has no nodes, so it runs no pod. */
export async function startApiServer(dir: string, etcdUrl: string) {
  const [command, kubectlPath] = [await programForTests("kube-apiserver"), await programForTests("kubectl")];
  const [port, token] = [await freePort(), randomUUID()];
  const file = (name, text) => {
    writeFileSync(join(dir, name), text);
    return join(dir, name);
  };
  const key = file(
    "key.pem",
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  const flags = {
    "etcd-servers": etcdUrl,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "cert-dir": dir,
    "token-auth-file": file("tokens.csv", `${token},admin,1,system:masters\n`),
    "service-account-issuer": "https://localhost",
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
    "service-cluster-ip-range": "10.96.0.0/16",
    // No controller is there to make a namespace's default account.
    "disable-admission-plugins": "ServiceAccount",
  };
  const server = launch({
    command,
    args: Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    logFile: join(dir, "apiserver.log"),
  });
  const config = {
    clusters: [
      {
        name: "c",
        cluster: { server: `https://127.0.0.1:${port}`, "certificate-authority": join(dir, "apiserver.crt") },
      },
    ],
    users: [{ name: "u", user: { token } }],
    contexts: [{ name: "c", context: { cluster: "c", user: "u", namespace: "belfry" } }],
    "current-context": "c",
  };
  const env = {
    ...cleanEnv,
    HOME: dir,
    KUBECONFIG: file("config", JSON.stringify(config)),
    PATH: `${dirname(kubectlPath)}${delimiter}${process.env.PATH}`,
  };
  const kubectl = async (...args) => (await run(kubectlPath, args, { env, cwd: ROOT })).stdout;
  const get = async (...args) => JSON.parse(await kubectl("get", ...args, "-o", "json"));
  await until(() => kubectl("get", "--raw", "/readyz"), 120_000).catch(async (error) => {
    await server.stop("SIGKILL");
    throw error;
  });

  /** A container's environment in the pod called `podName`, as a kubelet would make it. */
  async function environmentOf({ envFrom = [], env: listed = [] }, podName = "") {
    const secret = async (name) =>
      Object.fromEntries(Object.entries((await get("secret", name)).data).map(([key, value]) => [key, atob(value)]));
    const { items } = await get("configmaps");
    const values = {};
    for (const { configMapRef, secretRef } of envFrom)
      Object.assign(
        values,
        secretRef
          ? await secret(secretRef.name)
          : items.find(({ metadata }) => metadata.name === configMapRef.name)?.data,
      );
    for (const { name, value, valueFrom } of listed) {
      const { secretKeyRef } = valueFrom ?? {};
      values[name] = secretKeyRef
        ? (await secret(secretKeyRef.name))[secretKeyRef.key]
        : (value?.replace(/\$\((\w+)\)/g, (_, other) => values[other]) ?? podName);
    }
    return values;
  }

  return { env, kubectl, get, file, environmentOf, stop: () => server.stop("SIGKILL") };
}
