import { createRequire } from "node:module";
import { Annotation, END, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { type Contender, lastSteps, type Shape, type Work } from "./contender.js";

const Database = createRequire(new URL("../../package.json", import.meta.url))("better-sqlite3");

/** `sqlite` is the checkpointer as shipped, which does not fsync. `sqlite-full` sets `synchronous=FULL`. */
export function langGraphContender(
  shape: Shape,
  work: Work,
  store: "memory" | "sqlite" | "sqlite-full",
  path = "",
): Contender {
  // One channel for the latest result: a channel for each step would make every checkpoint of a chain larger.
  const State = Annotation.Root({
    permitId: Annotation<string>,
    latest: Annotation<unknown>({ reducer: (_earlier, later) => later }),
  });
  const graph = new StateGraph(State) as StateGraph<typeof State.spec, typeof State.State, typeof State.Update, string>;
  for (const step of shape) graph.addNode(step.id, async () => ({ latest: await work.step(step.sleepMs) }));
  for (const { id, after } of shape) graph.addEdge(after.length > 1 ? [...after] : (after[0] ?? START), id);
  for (const id of lastSteps(shape)) graph.addEdge(id, END);

  const db = store === "memory" ? undefined : new Database(path);
  if (store === "sqlite-full") db.pragma("synchronous = FULL");
  const app = graph.compile({ checkpointer: db === undefined ? new MemorySaver() : new SqliteSaver(db) });
  return {
    async run(index) {
      await app.invoke(
        { permitId: `WP-${index}` },
        { configurable: { thread_id: `run-${index}` }, recursionLimit: shape.length + 5 },
      );
    },
    async close() {
      db?.close();
    },
  };
}
