import type { Env } from "./environment.js";

const MAX_MESSAGE_LENGTH = 600;
/** A secret shorter than this is replaced only as a whole word, or no message would stay readable. */
const SHORT_SECRET = 4;
/** A user's code can read any variable, so every value this long counts as used. */
const LONG_VALUE = 8;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL/i;
const SHELL_NAME =
  /^(_|PATH|HOME|PWD|OLDPWD|INIT_CWD|TMPDIR|SHELL|TERM|LANG|LC_\w+|USER|LOGNAME|NODE|NODE_ENV|npm_\w+)$/;

/** Makes a failure's message fit to store: no `env` value, no credential, one short line. */
export type Scrubber = (message: string) => string;

export function createScrubber(env: Env, usedNames: ReadonlySet<string>, credentials: Iterable<string>): Scrubber {
  const labels = new Map<string, string>();
  const hide = (secret: string, label: string): void => {
    for (const form of partsOf(secret).flatMap(encodingsOf)) labels.set(form.toLowerCase(), label);
  };
  for (const credential of credentials) hide(credential, "[credential]");
  for (const [name, value] of Object.entries(env)) {
    if (value && (usedNames.has(name) || mayBeSecret(name, value))) hide(value, `[env.${name}]`);
  }
  labels.delete("");
  if (labels.size === 0) return shorten;

  const longestFirst = [...labels.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(patternOf).join("|"), "gi");
  // Shortening comes last: a cut through a secret would leave a piece that no longer matches.
  return (message) => shorten(message.replace(pattern, (found) => labels.get(found.toLowerCase()) ?? "[hidden]"));
}

function mayBeSecret(name: string, value: string): boolean {
  if (SHELL_NAME.test(name)) return false;
  return value.length >= (SECRET_NAME.test(name) ? SHORT_SECRET : LONG_VALUE);
}

/** A secret, and the pieces of it that errors quote on their own. */
function partsOf(secret: string): string[] {
  const parts = [secret, secret.trim(), ...secret.split(/\s+/).filter((word) => word.length >= LONG_VALUE)];
  if (!secret.includes("://") || !URL.canParse(secret)) return parts;

  const url = new URL(secret);
  const inside = [...url.pathname.split("/"), ...url.searchParams.values(), url.username];
  parts.push(`${url.protocol}//${url.host}`, url.host, url.hostname, url.password, percentDecoded(url.password));
  return [...parts, ...inside.filter((part) => part.length >= LONG_VALUE)];
}

function encodingsOf(text: string): string[] {
  if (text.length < SHORT_SECRET) return [text];
  const bytes = Buffer.from(text);
  const wellFormed = bytes.toString();
  const json = JSON.stringify(text).slice(1, -1);
  return [
    text,
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[^ -~]/g, unicodeEscape),
    json.replace(/[<>&]/g, unicodeEscape),
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;"),
    encodeURI(wellFormed),
    encodeURIComponent(wellFormed),
    new URLSearchParams({ v: text }).toString().slice(2),
    bytes.toString("latin1"),
    bytes.toString("base64").replace(/=+$/, ""),
    bytes.toString("base64url"),
  ];
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function patternOf(form: string): string {
  // A regular expression's size is limited; longer values are hidden a stretch at a time.
  const stretches = form.length <= 4096 ? [form] : (form.match(/[\s\S]{1,2048}/g) ?? []);
  const escaped = stretches.map((stretch) => stretch.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return form.length < SHORT_SECRET ? `(?<![a-z0-9])${escaped}(?![a-z0-9])` : escaped;
}

/** Keeps both ends: a reply states its error first, and a traceback last. */
export function shorten(message: string): string {
  const line = message.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (line.length <= MAX_MESSAGE_LENGTH) return line;
  const half = MAX_MESSAGE_LENGTH / 2;
  return Buffer.from(`${line.slice(0, half)} … ${line.slice(3 - half)}`).toString();
}
