import { provideProgram } from "@belfry/cli/servers/programs";
import { tools } from "./servers.ts";

const PROGRAMS = {
  // The image's release, which the benchmarks' peers need too.
  node: {
    title: "Node.js 24",
    version: { args: ["--version"], pattern: /v(\d+)/, least: 24 },
    conda: "nodejs=24",
    brew: "node",
  },
  "docker-compose": { title: "Docker Compose", conda: "docker-compose", brew: "docker-compose" },
  kubectl: { title: "kubectl", conda: "kubernetes-client", brew: "kubectl" },
  helm: { title: "Helm", conda: "kubernetes-helm", brew: "helm" },
  "kube-apiserver": { title: "kube-apiserver", conda: "kubernetes-server" },
  chromium: { title: "Chromium", apt: "chromium", brew: "chromium" },
  python3: {
    title: "Python 3.11 or later",
    version: { args: ["--version"], pattern: / 3\.(\d+)/, least: 11 },
    conda: "python",
    brew: "python",
  },
  // The oldest that the client takes.
  "python3.10": {
    title: "Python 3.10",
    version: { args: ["--version"], pattern: / 3\.(\d+)/, least: 10 },
    conda: "python=3.10",
    brew: "python@3.10",
  },
  go: {
    title: "Go 1.26 or later",
    version: { args: ["version"], pattern: /go1\.(\d+)/, least: 26 },
    conda: "go",
    brew: "go",
  },
  openssl: { title: "OpenSSL", conda: "openssl", apt: "openssl", brew: "openssl" },
  "valkey-server": { title: "Valkey", conda: "valkey-server", apt: "valkey-server", brew: "valkey" },
  promtool: { title: "promtool", apt: "prometheus", brew: "prometheus" },
};

/** The path of a program that only tests and benchmarks need. It is installed if it is missing. */
export const programForTests = (name: keyof typeof PROGRAMS) => provideProgram(name, PROGRAMS[name], tools);
