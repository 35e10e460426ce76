import { execFile } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { SetupError } from "@belfry/shared/platform";

/** What finding and installing programs needs from outside. */
export interface Toolbox {
  /** Downloads go here. */
  cacheDir: string;
  env: NodeJS.ProcessEnv;
  say(message: string): void;
  signal?: AbortSignal;
}

export interface Program {
  title: string;
  /** Arguments that print its version, and the least major version that will do. */
  version?: { args: string[]; pattern: RegExp; least: number };
  /** Its package's name with each manager that has it. conda's may end in `=version`. */
  conda?: string;
  apt?: string;
  brew?: string;
}

const PROGRAMS = {
  "redis-server": {
    title: "Redis 7.0 or later",
    version: { args: ["--version"], pattern: /v=(\d+)/, least: 7 },
    conda: "redis-server",
    apt: "redis-server",
    brew: "redis",
  },
  kvrocks: {
    title: "Apache Kvrocks 2.14 or later",
    version: { args: ["--version"], pattern: /version 2\.(\d+)/, least: 14 },
    conda: "kvrocks",
    brew: "kvrocks",
  },
  etcd: { title: "etcd 3.4 or later", conda: "etcd", apt: "etcd-server", brew: "etcd" },
  java: {
    title: "Java 17 or later",
    version: { args: ["-version"], pattern: /version "(\d+)/, least: 17 },
    conda: "openjdk",
    apt: "default-jre-headless",
    brew: "openjdk",
  },
  mvn: { title: "Maven", conda: "maven", apt: "maven", brew: "maven" },
} satisfies Record<string, Program>;

/** Homebrew does not link Java into its bin. */
const BREW_JAVA = [
  "/opt/homebrew/opt/openjdk/bin",
  "/usr/local/opt/openjdk/bin",
  "/home/linuxbrew/.linuxbrew/opt/openjdk/bin",
];

export async function run(
  tools: Toolbox & { cwd?: string },
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<string> {
  const options = {
    cwd: tools.cwd,
    env: { ...tools.env, ...env },
    signal: tools.signal,
    timeout: 20 * 60_000,
    maxBuffer: 64 * 1024 * 1024,
  };
  const { stdout, stderr } = await promisify(execFile)(command, args, options);
  return stdout + stderr;
}

/** The end of a failed command's output. */
export function complaintOf(error: unknown): string {
  const { stdout = "", stderr = "", message } = error as { stdout?: string; stderr?: string; message: string };
  const lines = `${stdout}\n${stderr}`.split("\n").filter((line) => line.trim() !== "");
  return (lines.find((line) => /error|^E:/i.test(line)) ?? lines.at(-1) ?? message).trim().slice(0, 400);
}

function executablesNamed(name: string, { env }: Toolbox, moreDirs: string[] = []): string[] {
  return [...(env.PATH ?? "").split(delimiter).filter(Boolean), ...moreDirs]
    .map((dir) => join(dir, name))
    .filter((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** Installing a server also starts it, so one that Belfry would then refuse is not installed. */
async function refuseOldPackage({ apt = "", version }: Program, tools: Toolbox): Promise<void> {
  if (!version) return;
  const policy = await run(tools, "apt-cache", ["policy", apt], { LC_ALL: "C" }).catch(() => "");
  // After the epoch. Java 17 is written 1.17.
  const [, offered = "", major] = /Candidate: (?:\d+:)?((?:1\.(?=\d\d))?(\d+)\S*)/.exec(policy) ?? [];
  if (Number(major) < version.least) throw new Error(`its ${apt} is ${offered}, which is too old`);
}

export function provide(name: keyof typeof PROGRAMS, tools: Toolbox): Promise<string> {
  return provideProgram(name, PROGRAMS[name], tools);
}

/** The path of a program: from PATH, or else installed by the first package manager that manages to. */
export async function provideProgram(name: string, program: Program, tools: Toolbox): Promise<string> {
  const { conda, apt, brew } = program;
  const prefix = join(tools.cacheDir, conda?.replace("=", "-") ?? name);

  async function find(): Promise<string | undefined> {
    for (const path of executablesNamed(name, tools, [join(prefix, "bin"), ...BREW_JAVA])) {
      if (!program.version) return path;
      const printed = await run(tools, path, program.version.args).catch(() => "");
      if (Number(program.version.pattern.exec(printed)?.[1]) >= program.version.least) return path;
    }
    return undefined;
  }

  const asRoot = process.getuid?.() === 0 ? [] : ["sudo", "-n"];
  const installers: Record<string, string[][]> = {};
  if (conda) {
    installers.micromamba = [
      ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "--override-channels", conda],
    ];
  }
  if (apt) {
    installers["apt-get"] = [
      [...asRoot, "apt-get", "update"],
      [...asRoot, "apt-get", "install", "-y", "--no-install-recommends", apt],
    ];
  }
  if (brew) installers.brew = [["brew", "install", brew]];
  let path = await find();
  for (const [manager, commands] of Object.entries(installers)) {
    if (path || executablesNamed(manager, tools).length === 0) continue;
    tools.say(`Installing ${program.title} with ${manager}. This happens once.`);
    try {
      for (const [command = "", ...args] of commands) {
        if (manager === "apt-get" && args.includes("install")) await refuseOldPackage(program, tools);
        await run(tools, command, args, { DEBIAN_FRONTEND: "noninteractive" });
      }
    } catch (error) {
      tools.signal?.throwIfAborted();
      tools.say(`${manager} could not install it: ${complaintOf(error)}`);
    }
    path = await find();
  }
  if (path) return path;
  const ways = [
    apt && `"sudo apt-get install ${apt}"`,
    brew && `"brew install ${brew}"`,
    conda && `"micromamba install -c conda-forge ${conda}"`,
  ];
  throw new SetupError(
    `Belfry needs ${program.title}, and could not install it. Put ${name} on PATH, with one of: ${ways.filter(Boolean).join(", ")}.`,
  );
}
