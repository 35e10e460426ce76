import { programForTests } from "./programs.ts";
import { startLoneRedis, startServers } from "./servers.ts";

export default async function setup(project) {
  // Here, so that two tests do not install it at once.
  if (project.name === "dashboard") await programForTests("chromium");
  const servers = await (project.name === "disk" ? startLoneRedis([], "disk") : startServers());
  project.provide("servers", servers.env);
  return () => servers.stop();
}
