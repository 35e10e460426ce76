import { chmodSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { launchServer } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { provideProgram, run } from "@belfry/cli/servers/programs";
import { scratchDir, tools } from "./servers.ts";

/** A new PostgreSQL, with settings like `fsync=off`. */
export async function startPostgres(settings: string[] = []) {
  const version = { args: ["--version"], pattern: /\) (\d+)/, least: 18 };
  // PostgreSQL refuses to run as root, and another user cannot read root's cache.
  const isRoot = process.getuid() === 0;
  const toolbox = isRoot ? { ...tools, cacheDir: join(tmpdir(), "belfry-postgres") } : tools;
  const postgres = await provideProgram("postgres", { title: "PostgreSQL 18", version, conda: "postgresql" }, toolbox);
  const [command, ...prefix] = isRoot ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] : ["env"];
  const [dir, port] = [scratchDir(), await freePort()];
  chmodSync(dir, 0o777);
  const initdb = [join(dirname(postgres), "initdb"), "-D", "data", "-U", "belfry", "-E", "UTF8", "--no-sync"];
  await run({ ...tools, cwd: dir }, command, [...prefix, ...initdb]);
  const all = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", ...settings];
  const args = [...prefix, postgres, "-D", "data", ...all.flatMap((setting) => ["-c", setting])];
  const start = () =>
    launchServer("PostgreSQL", { command, args, cwd: dir, logFile: join(dir, "log") }, /ready to accept/);
  let server = await start();
  return {
    url: `postgres://belfry@127.0.0.1:${port}/postgres`,
    /** At SIGQUIT all its processes end at once, and the next start recovers from the log. */
    async crashAndRestart() {
      await server.stop("SIGQUIT");
      server = await start();
    },
    stop: () => server.stop("SIGQUIT").then(() => rmSync(dir, { recursive: true })),
  };
}
