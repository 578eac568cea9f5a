import { type ReactNode, useState } from "react";
import { signIn } from "../api/credential.js";
import { phrases } from "../text/phrases.js";
import { Field, Form } from "../ui/controls.js";
import { Notice } from "../ui/notice.js";
import { Switches } from "./switches.js";

const t = phrases({
  title: ["Sign in to Rumo", "Entrar no Rumo"],
  key: ["API key or OIDC token", "Chave de API ou token OIDC"],
  hint: ["An administrator makes one with rumo keys create.", "Um administrador cria uma com rumo keys create."],
  keep: ["Stay signed in on this device", "Continuar conectado neste dispositivo"],
  signIn: ["Sign in", "Entrar"],
  refused: ["That key is unknown, expired or revoked.", "Essa chave é desconhecida, expirou ou foi revogada."],
});

export function SignIn({ refused }: { refused: boolean }): ReactNode {
  const [key, setKey] = useState("");
  const [keep, setKeep] = useState(false);
  return (
    <main className="doorway">
      <Form className="card padded stack" onSubmit={() => signIn(key.trim(), keep)}>
        <img src="./icon.svg" alt="" width={36} height={36} />
        <h1>{t.title}</h1>
        {refused && <Notice tone="danger" title={t.refused} />}
        <Field label={t.key} hint={t.hint}>
          <input type="password" required autoComplete="off" value={key} onChange={(e) => setKey(e.target.value)} />
        </Field>
        <label className="check">
          <input type="checkbox" checked={keep} onChange={(event) => setKeep(event.target.checked)} />
          {t.keep}
        </label>
        <button type="submit" className="button primary">
          {t.signIn}
        </button>
      </Form>
      <div className="row centred">
        <Switches />
      </div>
    </main>
  );
}
