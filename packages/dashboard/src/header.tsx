import type { Caller } from "@belfry/client";
import type { JSX } from "preact";
import { type Address, go, link } from "./address.ts";
import { textsOf } from "./forms/field.ts";

function Menu({ address: { path, query }, caller: { access } }: { address: Address; caller: Caller }): JSX.Element {
  const sections = {
    "": "Overview",
    queues: "Queues",
    dead: "Dead letters",
    ...((access === "admin" || access === "manage") && { audit: "Audit trail" }),
    ...(access === "admin" && { keys: "Keys", cluster: "Cluster" }),
  };
  function search(event: JSX.TargetedEvent<HTMLFormElement>): void {
    event.preventDefault();
    go(link(["search"], { q: textsOf(event.currentTarget).q?.trim() }));
  }
  return (
    <>
      <nav aria-label="Main">
        {Object.entries(sections).map(([name, label]) => (
          <a key={name} href={link([name])} aria-current={name === (path[0] ?? "") ? "page" : undefined}>
            {label}
          </a>
        ))}
        <a href="docs">API</a>
      </nav>
      <search>
        <form onSubmit={search}>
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

interface Props {
  address: Address;
  caller?: Caller;
  forgetKey?(): void;
}

export function Header({ address, caller, forgetKey }: Props): JSX.Element {
  return (
    <header>
      <a class="brand" href={link([])}>
        <img src="icon.svg" alt="" /> Belfry
      </a>
      {caller && <Menu address={address} caller={caller} />}
      {forgetKey && caller && (
        <span class="muted">
          Signed in as {caller.name ? `${caller.name}, with ${caller.access} access` : "the admin"}
        </span>
      )}
      {forgetKey && (
        <button type="button" onClick={forgetKey}>
          Forget key
        </button>
      )}
    </header>
  );
}
