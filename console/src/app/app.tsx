import type { ReactNode } from "react";
import { api } from "../api/client.js";
import { credential } from "../api/credential.js";
import { useResource } from "../api/use-resource.js";
import { Loading, Problem } from "../ui/states.js";
import { useCell } from "./cell.js";
import { MeContext } from "./me.js";
import { language } from "./preferences.js";
import { Shell } from "./shell.js";
import { SignIn } from "./sign-in.js";

export function App(): ReactNode {
  // Phrases are read as each component renders, so a new language renders the whole tree again.
  useCell(language);
  const { key, refused } = useCell(credential);
  return key === undefined ? <SignIn refused={refused === true} /> : <SignedIn key={key} />;
}

function SignedIn(): ReactNode {
  const me = useResource("me", () => api.me());
  if (me.data === undefined) {
    return <main className="doorway">{me.error ? <Problem error={me.error} onRetry={me.reload} /> : <Loading />}</main>;
  }
  return (
    <MeContext value={me.data}>
      <Shell />
    </MeContext>
  );
}
