import { startLoneRedis, startServers } from "./servers.ts";

export default async function setup(project) {
  const servers = await (project.name === "disk" ? startLoneRedis([], "disk") : startServers());
  project.provide("servers", servers.env);
  return () => servers.stop();
}
