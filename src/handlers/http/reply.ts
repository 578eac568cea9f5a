import { promisify } from "node:util";
import zlib from "node:zlib";
import { parseJson, parseJsonOrText } from "../../model/json.js";
import { CallError, unusable } from "../call-error.js";
import { statusFailure } from "../classify.js";
import { retryAfterMs } from "./headers.js";
import { JSON_TYPE } from "./request.js";
import { type RawReply, tooLarge } from "./transport.js";

const MAX_ERROR_BYTES = 256 * 1024;

type Decompress = (data: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;
const DECOMPRESSORS = new Map<string, Decompress>([
  ["gzip", promisify(zlib.gunzip)],
  ["x-gzip", promisify(zlib.gunzip)],
  ["deflate", promisify(zlib.inflate)],
  ["br", promisify(zlib.brotliDecompress)],
]);

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** The whole body, decompressed. */
export async function contentOf({ body, headers }: RawReply, maxBytes: number): Promise<Buffer> {
  if (body instanceof CallError) throw body;
  const encoding = headers["content-encoding"]?.trim().toLowerCase() || "identity";
  if (encoding === "identity" || body.length === 0) return body;

  const decompress = DECOMPRESSORS.get(encoding);
  if (decompress === undefined) throw unusable(`The reply's content encoding, ${encoding}, is not supported`);
  try {
    return await decompress(body, { maxOutputLength: Math.max(maxBytes, 1) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw unusable("The reply could not be decompressed");
  }
}

/** JSON where the reply says so or plainly is, else text. An empty body is null. */
export function parseContent(content: Buffer, { status, headers }: RawReply): unknown {
  const type = headers["content-type"] ?? "";
  const text = decode(content, type);
  if (text.trim() === "") return null;
  if (!JSON_TYPE.test(type)) return type === "" || /^\s*[[{]/.test(text) ? parseJsonOrText(text) : text;
  try {
    return parseJson(text);
  } catch {
    // Where `ok` accepts an error status, the status is the answer.
    if (!isSuccess(status)) return text;
    throw unusable(`The reply (HTTP ${status}) is not valid JSON`);
  }
}

function decode(content: Buffer, type: string): string {
  const charset = /;\s*charset="?([\w-]+)/i.exec(type)?.[1] ?? "utf-8";
  try {
    return new TextDecoder(charset, { fatal: true }).decode(content);
  } catch {
    throw unusable(`The reply is not text in ${charset}`);
  }
}

/** The failure for a status that was not wanted, with the body that explains it. */
export async function statusError(reply: RawReply): Promise<CallError> {
  const body = await contentOf(reply, MAX_ERROR_BYTES).then(
    (content) => (content.length > MAX_ERROR_BYTES ? "" : content.toString().trim()),
    () => "",
  );
  const failure = statusFailure(reply.status, body === "" ? `HTTP ${reply.status}` : `HTTP ${reply.status}: ${body}`);
  const wait = retryAfterMs(reply.headers);
  return new CallError(wait === undefined ? failure : { ...failure, retryAfterMs: wait });
}
