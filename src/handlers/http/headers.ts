import { setOwn } from "../../model/facts.js";
import { textOf } from "../../policy/template.js";
import type { Attempt } from "../attempt.js";
import { unsent } from "../call-error.js";

/** All that another origin is sent. */
export const PLAIN_HEADERS: Readonly<Record<string, string>> = {
  accept: "application/json, */*;q=0.8",
  "accept-encoding": "gzip, br",
  "user-agent": "rumo",
};

/** These decide where a request goes, where it ends or when it leaves. */
const RESERVED = new Set(["host", "content-length", "transfer-encoding", "connection", "upgrade", "expect"]);
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROL_BUT_TAB = /[^\t\x20-\x7e\x80-\uffff]/;
/** Not every "token": paging cursors travel in headers too. */
const CREDENTIAL_NAME =
  /cookie|authoriz|authenticat|api[-_]?key|secret|password|(auth|access|refresh|session|security|private|\bid)[-_]?token/;
const SHORTEST_ECHO = 8;

/** Checks rendered headers and gives them lower-case names. A null one is left out. */
export function checkedHeaders(
  given: Readonly<Record<string, unknown>>,
  attempt: Pick<Attempt, "noteCredential">,
): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [written, value] of Object.entries(given)) {
    if (value === undefined || value === null) continue;
    const name = written.toLowerCase();
    const text = Array.isArray(value) ? value.map(textOf).join(", ") : textOf(value);
    if (CREDENTIAL_NAME.test(name)) noteCredentialHeader(text, attempt);
    if (!HEADER_NAME.test(name) || RESERVED.has(name)) throw unsent(`The header "${written}" cannot be set`);
    if (CONTROL_BUT_TAB.test(text)) throw unsent(`The header ${written} holds a line break or a control character`);
    // Node writes each character as one byte, so this sends UTF-8.
    setOwn(headers, name, Buffer.from(text).toString("latin1"));
  }
  return headers;
}

/** A server may quote a credential without its scheme. */
export function noteCredentialHeader(value: string, attempt: Pick<Attempt, "noteCredential">): void {
  attempt.noteCredential(value);
  attempt.noteCredential(value.slice(value.indexOf(" ") + 1));
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

/** A reply's headers without those that carry or echo a credential, since expressions can make facts of them. */
export function visibleHeaders(headers: Readonly<Record<string, string>>, attempt: Attempt): Record<string, string> {
  const credentials = [...attempt.credentials].filter((credential) => credential.length >= SHORTEST_ECHO);
  const visible = Object.entries(headers).filter(
    ([name, value]) => !CREDENTIAL_NAME.test(name) && !credentials.some((credential) => value.includes(credential)),
  );
  return Object.fromEntries(visible);
}

/** `Retry-After` in seconds or as a date. */
export function retryAfterMs(headers: Readonly<Record<string, string>>): number | undefined {
  const value = headers["retry-after"]?.trim() ?? "";
  if (/^\d{1,9}(\.\d+)?$/.test(value)) return Math.round(Number(value) * 1000);
  if (!/^[a-z]{3}/i.test(value)) return undefined;
  return msUntil(Date.parse(value.endsWith("GMT") ? value : `${value} GMT`), headers);
}

/** Counts from the reply's own date, as the two clocks may differ. */
export function msUntil(moment: number, headers: Readonly<Record<string, string>>): number | undefined {
  const wait = moment - (Date.parse(headers.date ?? "") || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(Math.round(wait), 0);
}

/** The target of a `Link` header's `rel="next"`. */
export function nextLink(header: string | undefined): string | undefined {
  for (const [, target, parameters = ""] of (header ?? "").matchAll(/<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^,"])*)/g)) {
    for (const [, name, quoted, bare] of parameters.matchAll(
      /;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;\s]*))/g,
    )) {
      const relations = (quoted ?? bare ?? "").toLowerCase().split(/\s+/);
      if (name?.toLowerCase() === "rel" && relations.includes("next")) return target;
    }
  }
  return undefined;
}
