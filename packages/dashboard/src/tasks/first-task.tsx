import type { JSX } from "preact";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { NewTask } from "./new-task.tsx";

const EXAMPLE = { delay: "5s", target: { url: "http://localhost:9000/hello" }, payload: { hello: "world" } };

export function FirstTask(): JSX.Element {
  const { apiKey, may } = useSession();
  const key = apiKey ? ' -H "Authorization: Bearer $BELFRY_API_KEY"' : "";
  return (
    <section class="first">
      <h2>There are no tasks yet</h2>
      <p>
        A task says “call this URL at that time”. To have something to call, start a receiver that prints what arrives:
      </p>
      <pre>scripts/belfry listen</pre>
      <p>
        With Docker Compose one is running already, at <code>http://receiver:9000</code>.
      </p>
      {may("write") && (
        <Button class="primary" opens={() => <NewTask initial={{ queue: "hello", ...EXAMPLE }} />}>
          Schedule a first task
        </Button>
      )}
      <p>
        Your own code does the same with one request. <a href="docs">The API</a> has all of them.
      </p>
      <pre>{`curl ${new URL("v1/queues/hello/tasks", location.href)}${key} -d '${JSON.stringify(EXAMPLE)}'`}</pre>
    </section>
  );
}
