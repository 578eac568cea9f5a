import type { Contender, Shape, Work } from "./contender.js";

export type Engine =
  "rumo" | "rumo-memory" | "langgraph-memory" | "langgraph-sqlite" | "langgraph-sqlite-full" | "mastra" | "dbos";

/** Loads only the library that is asked for. */
export async function build(engine: Engine, shape: Shape, work: Work, db: string): Promise<Contender> {
  if (engine === "dbos") return (await import("./dbos.js")).dbosContender(shape, work, db);
  if (engine === "mastra") return (await import("./mastra.js")).mastraChain(shape, work);
  if (engine === "rumo" || engine === "rumo-memory") {
    return (await import("./rumo.js")).rumoContender(shape, work, engine === "rumo" ? db : ":memory:");
  }
  const stores = {
    "langgraph-memory": "memory",
    "langgraph-sqlite": "sqlite",
    "langgraph-sqlite-full": "sqlite-full",
  } as const;
  return (await import("./langgraph.js")).langGraphContender(shape, work, stores[engine], db);
}
