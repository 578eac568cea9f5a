import type { HttpReply } from "../../model/failure.js";
import { decodeText } from "../../model/text.js";
import type { HttpRequest, RawReply } from "./transport.js";

/** The end of the path at which gateways and identity providers ask someone to sign in. */
const SIGN_IN_PATH =
  /\/(?:(?:log|sign)[-_]?[io]n|sso|saml2?|auth|authorize|oauth2?\/start|sessions?\/new)(?:\.\w+)?\/?$/i;
const PASSWORD_FIELD = /<input\b[^<>]*\btype\s*=\s*["']?password\b/i;
const HTML = /\b(?:text\/html|application\/xhtml\+xml)\b/i;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Where a reply redirects to, as written. */
export function redirectTarget({ status, headers }: HttpReply): string | undefined {
  return REDIRECTS.has(status) ? headers.location : undefined;
}

/** A gateway answers an expired session like this, without passing the request on. */
export function leadsToSignIn(from: URL, to: URL): boolean {
  return SIGN_IN_PATH.test(to.pathname) && !SIGN_IN_PATH.test(from.pathname);
}

/**
 * Whether the redirects of `first` have ended at a web page that is not its answer: a sign-in form, or a page of
 * another host where none was asked for. Data from another host, such as a signed download, is an answer.
 */
export function isStrayPage(first: HttpRequest, url: URL, { headers }: RawReply, page: Buffer): boolean {
  if (!HTML.test(headers["content-type"] ?? "")) return false;
  // Its tags are ASCII, and any bytes decode as Latin-1.
  if (leadsToSignIn(first.url, url) || PASSWORD_FIELD.test(decodeText(page, "latin1") ?? "")) return true;
  const onlySecured = url.hostname === first.url.hostname && url.protocol !== first.url.protocol;
  return url.origin !== first.url.origin && !onlySecured && !HTML.test(first.headers.accept ?? "");
}
