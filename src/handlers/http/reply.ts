import { promisify } from "node:util";
import { parseJson, parseJsonOrText } from "../../model/json.js";
import { decodeText } from "../../model/text.js";
import { CallError, unusable } from "../call-error.js";
import { statusFailure } from "../classify.js";
import { retryAfterMs } from "./headers.js";
import { charsetOf, isBinary, JSON_TYPE, OCTET_STREAM } from "./media-type.js";
import { isRateLimit, rateLimitPauseMs } from "./rate-limit.js";
import { type HttpRequest, type RawReply, tooLarge } from "./transport.js";

const MAX_ERROR_BYTES = 256 * 1024;
const PLAINLY_JSON = /^\s*[[{]/;

type Decompress = (data: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;
const DECOMPRESSORS = new Map<string, "gunzip" | "inflate" | "brotliDecompress">([
  ["gzip", "gunzip"],
  ["x-gzip", "gunzip"],
  ["deflate", "inflate"],
  ["br", "brotliDecompress"],
]);

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** The whole body, decompressed. */
export async function contentOf({ body, headers }: RawReply, maxBytes: number): Promise<Buffer> {
  if (body instanceof CallError) throw body;
  const encoding = headers["content-encoding"]?.trim().toLowerCase() || "identity";
  if (encoding === "identity" || body.length === 0) return body;

  const method = DECOMPRESSORS.get(encoding);
  if (method === undefined) throw unusable(`The reply's content encoding, ${encoding}, is not supported`);
  const decompress: Decompress = promisify(process.getBuiltinModule("node:zlib")[method]);
  try {
    return await decompress(body, { maxOutputLength: Math.max(maxBytes, 1) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw unusable("The reply could not be decompressed");
  }
}

/** The text of a body, or undefined if it does not decode. */
export function textIn(content: Uint8Array, { headers }: RawReply): string | undefined {
  return decodeText(content, charsetOf(headers["content-type"]));
}

/** Bytes where the reply is not text. Otherwise JSON where it says so or plainly is, else text, or null if it is empty. */
export function parseContent(content: Buffer, reply: RawReply, asked: HttpRequest): unknown {
  const { status, headers } = reply;
  const type = headers["content-type"] ?? "";
  const wantsBytes = asked.headers.accept === OCTET_STREAM && isSuccess(status);
  if (wantsBytes || isBinary(type)) return binaryContent(content, reply, asked);
  const text = content.length === 0 ? "" : textIn(content, reply);
  if (text === undefined) return new Uint8Array(content);
  if (text.trim() === "") return null;
  if (!JSON_TYPE.test(type)) return type === "" || PLAINLY_JSON.test(text) ? parseJsonOrText(text) : text;
  try {
    return parseJson(text);
  } catch {
    // Where `ok` accepts an error status, the status is the answer.
    if (!isSuccess(status)) return text;
    throw unusable(`The reply (HTTP ${status}) is not valid JSON`);
  }
}

function binaryContent(content: Buffer, reply: RawReply, { method, headers }: HttpRequest): unknown {
  // Only a download can be an empty file.
  if (content.length === 0 && (method !== "GET" || reply.status !== 200)) return null;
  // File stores label JSON as bytes, so a handler that asks for JSON alone is given it.
  const text = headers.accept === "application/json" ? (textIn(content, reply) ?? "") : "";
  const parsed = PLAINLY_JSON.test(text) ? parseJsonOrText(text) : text;
  return parsed === text ? new Uint8Array(content) : parsed;
}

/** The failure for a status that was not wanted, with the body that explains it. */
export async function statusError(reply: RawReply): Promise<CallError> {
  const { status, headers } = reply;
  const body = await contentOf(reply, MAX_ERROR_BYTES).then(
    (content) => (content.length > MAX_ERROR_BYTES ? "" : (textIn(content, reply)?.trim() ?? notText(content))),
    () => "",
  );
  const isLimited = status === 429 || (status === 403 && isRateLimit(headers, body));
  const message = body === "" ? `HTTP ${status}` : `HTTP ${status}: ${body}`;
  const failure = { ...statusFailure(isLimited ? 429 : status, message), status };
  const wait = retryAfterMs(headers) ?? (isLimited ? rateLimitPauseMs(headers, body) : undefined);
  return new CallError(wait === undefined ? failure : { ...failure, retryAfterMs: wait });
}

function notText({ length }: Buffer): string {
  return length === 0 ? "" : `${length} bytes that are not text`;
}
