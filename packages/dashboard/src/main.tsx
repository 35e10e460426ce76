import "./style/page.css";
import "./style/parts.css";
import "./style/forms.css";
import { BelfryError } from "@belfry/client";
import { type JSX, render } from "preact";
import { useErrorBoundary, useMemo, useState } from "preact/hooks";
import { type Address, useAddress } from "./address.ts";
import { keepFocus } from "./focus.ts";
import { textsOf } from "./forms/field.ts";
import { Input } from "./forms/input.tsx";
import { Header } from "./header.tsx";
import { useOverview, Verdict } from "./health/verdict.tsx";
import { Loaded, usePoll } from "./parts/load.tsx";
import { View } from "./routes.tsx";
import { connect, SessionContext } from "./session.ts";
import { WithStage } from "./stage.tsx";

type SetKey = (key: string | undefined) => void;

function AskForKey({ wasRefused, setKey }: { wasRefused: boolean; setKey: SetKey }): JSX.Element {
  function submit(event: JSX.TargetedEvent<HTMLFormElement>): void {
    event.preventDefault();
    setKey(textsOf(event.currentTarget).key?.trim());
  }
  return (
    <section class="narrow">
      <form onSubmit={submit}>
        <h1>This Belfry needs a key</h1>
        {wasRefused && (
          <p class="notice bad" role="alert">
            That key is not valid, or has been revoked.
          </p>
        )}
        <Input
          form="entry"
          field={{
            name: "key",
            label: "API key",
            kind: "secret",
            isRequired: true,
            hint: "It is kept until you close this tab.",
          }}
          initial={{}}
        />
        <button type="submit" class="primary">
          Continue
        </button>
      </form>
    </section>
  );
}

function Console({ address }: { address: Address }): JSX.Element {
  const overview = useOverview();
  // Otherwise a fault in drawing would leave the last verdict standing.
  const [fault] = useErrorBoundary();
  if (fault)
    return (
      <p class="notice bad" role="alert">
        The dashboard has failed: {String(fault)}. Reload the page.
      </p>
    );
  return (
    <>
      <Verdict load={overview} />
      <View address={address} overview={overview} />
    </>
  );
}

function Page({ apiKey, setKey }: { apiKey?: string; setKey: SetKey }): JSX.Element {
  const address = useAddress();
  const belfry = useMemo(() => connect({ apiKey }), [apiKey]);
  // A header cannot carry anything else.
  const isMisspelt = /[^ -~]/.test(apiKey ?? "");
  const load = usePoll((signal) => connect({ apiKey, signal, timeoutMs: 6000 }).me(), []);
  const needsKey = isMisspelt || (load.error instanceof BelfryError && load.error.status === 401);
  const caller = needsKey ? undefined : load.value;
  return (
    <>
      <Header {...{ address, caller }} forgetKey={apiKey && !needsKey ? () => setKey(undefined) : undefined} />
      <main>
        {needsKey && <AskForKey wasRefused={apiKey !== undefined} setKey={setKey} />}
        {!needsKey && !caller && <Loaded load={load}>{() => null}</Loaded>}
        {caller && (
          <SessionContext.Provider value={{ belfry, apiKey, caller }}>
            <WithStage>
              <Console address={address} />
            </WithStage>
          </SessionContext.Provider>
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

keepFocus();
render(<App />, document.body.appendChild(document.createElement("div")));
