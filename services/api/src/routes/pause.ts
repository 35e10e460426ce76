import { setPause } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, type Route, route } from "../http/route.ts";

export function pauseRoutes({ store }: ApiContext): Route[] {
  async function set(paused: boolean): Promise<Answer> {
    await setPause(store, paused);
    return audited(answer({ paused }), paused ? "cluster.pause" : "cluster.resume");
  }

  return [
    route({
      method: "POST",
      path: "/v1/pause",
      name: "pauseEverything",
      group: "Administration",
      summary: "Hold every queue",
      description: "After the answer no attempt starts, in any queue, until it is resumed. Tasks are still accepted.",
      access: "admin",
      replies: { 200: ["Paused.", replies.pause] },
      handle: () => set(true),
    }),
    route({
      method: "POST",
      path: "/v1/resume",
      name: "resumeEverything",
      group: "Administration",
      summary: "End the pause of everything",
      description: "A queue that was paused by itself stays so.",
      access: "admin",
      replies: { 200: ["Running.", replies.pause] },
      handle: () => set(false),
    }),
  ];
}
