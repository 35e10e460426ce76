import { countTag } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { existingQueue } from "../tasks/problems.ts";

export function tagRoutes({ store }: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: `${QUEUE_PATH}/tags/{tag}`,
      name: "getTag",
      group: "Tasks",
      summary: "Count the tasks that have a tag, by state",
      description: "It counts about 100,000 at most.",
      access: "read",
      replies: { 200: ["The counts.", replies.tag] },
      async handle({ queue, tag }) {
        await existingQueue(store, queue);
        return answer(await countTag(store, queue, tag));
      },
    }),
  ];
}
