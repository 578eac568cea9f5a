import { deserialize } from "node:v8";
import { appendParts, digestsOf } from "../events/append.js";
import type { TaskMemory } from "../events/memory.js";
import { storeWholeSummaries } from "../tasks/summarise.js";
import type { PackedBatch, Piece, Stretch } from "./packer.js";

/** Stores a batch, all or none, and returns how many of its events were new. */
export async function commitBatch(memory: TaskMemory, batch: PackedBatch): Promise<number> {
  const digests: string[] = [];
  const stretches: Stretch[] = [];
  for (const bytes of batch) {
    const piece: Piece = deserialize(bytes);
    if (piece.eventIds !== "") digests.push(digestsOf(piece.eventIds.split("\0")));
    for (const stretch of piece.stretches) stretches.push(stretch);
  }
  if (digests.length === 0) return 0;
  const tasks = joined(stretches);
  const parts = tasks.map(({ part }) => part);
  const summaries = tasks.flatMap(({ summary }) => (summary === undefined ? [] : [summary]));
  return appendParts(memory, digests.join(""), parts, (queries, last) =>
    storeWholeSummaries(queries, memory.tenant, summaries, last),
  );
}

/** One for each task. A task's stretches are in order. */
function joined(stretches: readonly Stretch[]): Stretch[] {
  const tasks = new Map<string, Stretch>();
  for (const stretch of stretches) {
    const [, taskId, body] = stretch.part;
    const earlier = tasks.get(taskId)?.part;
    if (earlier === undefined) tasks.set(taskId, stretch);
    else
      tasks.set(taskId, {
        part: [earlier[0], taskId, `${earlier[2].slice(0, -1)},${body.slice(1)}`],
        summary: undefined,
      });
  }
  return [...tasks.values()];
}
