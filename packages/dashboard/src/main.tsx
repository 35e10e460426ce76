import "./style/page.css";
import "./style/parts.css";
import { BelfryError, type Caller } from "@belfry/client";
import { type JSX, render } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Address, go, link, useAddress } from "./address.ts";
import { Field, valuesOf } from "./parts/act.tsx";
import { Loaded, useLoad } from "./parts/load.tsx";
import { Heading } from "./parts/marks.tsx";
import { connect, SessionContext } from "./session.ts";
import { Cluster } from "./views/cluster.tsx";
import { AllDead, Overview } from "./views/overview.tsx";
import { Queue } from "./views/queue.tsx";
import { Queues } from "./views/queues.tsx";
import { OneSchedule } from "./views/schedules.tsx";
import { Task } from "./views/task.tsx";
import { Search } from "./views/tasks.tsx";

/** Each is keyed by what it shows, so that nothing of the last view stays while the next loads. */
function viewOf({ path: [section, queue, tab, id], query }: Address): JSX.Element {
  if (section === undefined) return <Overview />;
  if (section === "dead") return <AllDead />;
  if (section === "cluster") return <Cluster />;
  if (section === "search" && query.q) return <Search key={query.q} text={query.q} />;
  if (section === "queues" && !queue) return <Queues key={query.prefix} prefix={query.prefix} />;
  if (section === "queues" && queue && !/^\.+$/.test(queue)) {
    const name = id && { queue, id, group: query.group };
    if (tab === "tasks" && name) return <Task key={JSON.stringify(name)} {...name} />;
    if (tab === "schedules" && name) return <OneSchedule key={JSON.stringify(name)} {...name} />;
    return <Queue key={queue} name={queue} tab={tab} query={query} />;
  }
  return <Heading title="There is no such page" trail={[["Overview", link([])]]} />;
}

function Menu({ address: { path, query }, caller }: { address: Address; caller: Caller }): JSX.Element {
  const sections = {
    "": "Overview",
    queues: "Queues",
    dead: "Dead letters",
    ...(caller.access === "admin" && { cluster: "Cluster" }),
  };
  return (
    <>
      <nav aria-label="Main">
        {Object.entries(sections).map(([name, label]) => (
          <a key={name} href={link([name])} aria-current={name === (path[0] ?? "") ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <search>
        <form onSubmit={(event) => go(link(["search"], valuesOf(event)))}>
          <input
            type="search"
            name="q"
            required
            pattern=".*\S.*"
            aria-label="Find a task by id or tag"
            placeholder="Find a task by id or tag"
            defaultValue={query.q}
          />
        </form>
      </search>
    </>
  );
}

function AskForKey({
  wasRefused,
  setKey,
}: {
  wasRefused: boolean;
  setKey(key: string | undefined): void;
}): JSX.Element {
  return (
    <section class="narrow">
      <form onSubmit={(event) => setKey(valuesOf(event).key)}>
        <h1>This Belfry needs a key</h1>
        {wasRefused && (
          <p class="notice bad" role="alert">
            That key is not valid, or has been revoked.
          </p>
        )}
        <Field label="API key" name="key" type="password" required pattern="[ -~]+" />
        <p class="muted">It is kept until you close this tab.</p>
        <button type="submit" class="primary">
          Continue
        </button>
      </form>
    </section>
  );
}

function Page({ apiKey, setKey }: { apiKey?: string; setKey(key: string | undefined): void }): JSX.Element {
  const address = useAddress();
  const belfry = useMemo(() => connect({ apiKey }), [apiKey]);
  const load = useLoad(() => belfry.me());
  const needsKey = load.error instanceof BelfryError && load.error.status === 401;
  return (
    <>
      <header>
        <a class="brand" href={link([])}>
          <img src="icon.svg" alt="" /> Belfry
        </a>
        {load.value && !needsKey && <Menu address={address} caller={load.value} />}
        {apiKey && !needsKey && (
          <button type="button" onClick={() => setKey(undefined)}>
            Forget key
          </button>
        )}
      </header>
      <main>
        {needsKey ? (
          <AskForKey wasRefused={apiKey !== undefined} setKey={setKey} />
        ) : (
          // Once it has loaded, each view reports an outage itself.
          <Loaded load={load.value ? { ...load, error: undefined } : load}>
            {(caller) => (
              <SessionContext.Provider value={{ belfry, apiKey, caller }}>{viewOf(address)}</SessionContext.Provider>
            )}
          </Loaded>
        )}
      </main>
    </>
  );
}

function App(): JSX.Element {
  const [apiKey, setApiKey] = useState(sessionStorage.getItem("belfry-key") || undefined);
  function setKey(key: string | undefined): void {
    sessionStorage.setItem("belfry-key", key ?? "");
    setApiKey(key);
  }
  return <Page key={apiKey} apiKey={apiKey} setKey={setKey} />;
}

render(<App />, document.body.appendChild(document.createElement("div")));
