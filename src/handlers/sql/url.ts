import type { Service } from "../../model/service.js";
import { isPostgresUrl } from "../../model/sql-handler.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";
import type { Renderer } from "../render.js";
import { percentDecoded } from "../scrub.js";

export interface DatabaseUrl {
  href: string;
  password: string;
}

/** A user, a password and whatever the principal supplies are percent-encoded. Other `env` values stand as they are. */
export function databaseUrl(service: Service, renderer: Renderer, attempt: Attempt): DatabaseUrl {
  const where = `the url of the service ${service.id}`;
  const pieces = renderer.pieces(service.url, where);
  const endOfLogin = pieces.findLastIndex(({ from, text }) => from === "catalog" && text.includes("@"));
  const href = pieces
    .map(({ from, text }, index) => {
      const isValue = from === "data" || (from === "env" && index < endOfLogin);
      return isValue && index > 0 ? encodeURIComponent(text) : text;
    })
    .join("")
    .trim();
  if (!isPostgresUrl(href)) throw unsent(`Cannot use ${where}: a sql handler needs a postgres:// URL`, "SYSTEM_ERROR");

  // `postgres://user@/name?host=/folder` names a socket, and is no URL without a host.
  const parsable = href.replace("@/", "@socket/");
  // Part of a password with such a character would be taken for the host or the database, and be shown.
  if (/^[^/]*\/\/[^/?#@]*:[^/?#@]*[/?#][^=]*@/.test(href) || !URL.canParse(parsable)) {
    throw unsent(`Cannot read ${where}. Percent-encode any / ? # or @ in its password`, "SYSTEM_ERROR");
  }
  const url = new URL(parsable);
  const password = url.searchParams.get("password") || percentDecoded(url.password);
  attempt.noteCredential(password);
  return { href, password };
}
