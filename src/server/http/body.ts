import type { IncomingMessage } from "node:http";
import { parseJson } from "../../model/json.js";
import { decodeText } from "../../model/text.js";
import { HttpError } from "./errors.js";

export const DEFAULT_BODY_BYTES = 1024 * 1024;
export const MAX_DEPTH = 64;

/** An empty body is an empty object. A number that a double cannot hold keeps its digits. */
export async function readJsonBody(incoming: IncomingMessage, maxBytes: number): Promise<unknown> {
  const bytes = await readBytes(incoming, maxBytes);
  if (bytes.length === 0) return {};
  const text = decodeText(bytes) ?? "";
  if (isTooDeep(text)) throw new HttpError(400, "BODY_TOO_DEEP", `The body is nested past ${MAX_DEPTH} levels.`);
  try {
    return parseJson(text);
  } catch (error) {
    // The parser's own message quotes the body.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const where = position === undefined ? "" : ` The fault is at character ${position}.`;
    throw new HttpError(400, "MALFORMED_BODY", `The body is not JSON in UTF-8.${where}`);
  }
}

function readBytes(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): HttpError => new HttpError(413, "BODY_TOO_LARGE", `The body is over ${maxBytes} bytes.`);
  const cutShort = (): HttpError => new HttpError(400, "MALFORMED_BODY", "The body was cut short.");
  if (Number(incoming.headers["content-length"]) > maxBytes) return Promise.reject(tooLarge());
  if (incoming.destroyed) return Promise.reject(cutShort());

  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const onData = (chunk: Buffer): void => {
      size += chunk.length;
      chunks.push(chunk);
      if (size <= maxBytes) return;
      incoming.off("data", onData);
      reject(tooLarge());
    };
    incoming.on("data", onData);
    incoming.on("end", () => resolve(Buffer.concat(chunks)));
    incoming.on("error", () => reject(cutShort()));
  });
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Judged before parsing, so that nothing ever recurses into such a body. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  let inText = false;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) inText = !inText;
    else if (inText) index += code === BACKSLASH ? 1 : 0;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if ((code === OPEN_LIST || code === OPEN_OBJECT) && ++depth > MAX_DEPTH) return true;
  }
  return false;
}
