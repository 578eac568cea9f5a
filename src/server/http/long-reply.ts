import { isRecord } from "../../model/facts.js";
import { jsonText } from "../../model/json.js";
import { SLICE } from "../../runtime/items/sizes.js";
import { bySlice, type Sliced } from "../../runtime/items/slices.js";
import { paced } from "../../store/show-state.js";
import { JSON_HEADERS, jsonReply, Reply } from "./reply.js";

/** An answer with a long list among its fields is written out a slice at a time, and outside the heap. */
export function answerOf(body: unknown, status = 200): Reply | Promise<Reply> {
  if (!hasLongList(body)) return jsonReply(body, status);
  const pieces: Buffer[] = [];
  return paced(write(body, (text) => pieces.push(Buffer.from(text)))).then(
    () => new Reply(pieces, status, JSON_HEADERS),
  );
}

function isLongList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length > SLICE;
}

function hasLongList(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.values(value).some(isLongList);
}

function* write(record: Record<string, unknown>, add: (text: string) => void): Sliced {
  let separator = "{";
  for (const [key, value] of Object.entries(record)) {
    if (value === undefined) continue;
    const start = `${separator}${JSON.stringify(key)}:`;
    separator = ",";
    if (isLongList(value)) {
      yield* bySlice(value, (slice, from, isLast) =>
        add(`${from === 0 ? `${start}[` : ","}${jsonText(slice).slice(1, isLast ? undefined : -1)}`),
      );
    } else if (hasLongList(value)) {
      add(start);
      yield* write(value, add);
    } else {
      add(start + jsonText([value]).slice(1, -1));
    }
  }
  add("}");
}
