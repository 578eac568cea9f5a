import { onTestFinished } from "vitest";
import { assemble, openParts, type Rumo, type RumoContext, type RumoOptions } from "../../src/rumo.js";

const contexts = new WeakMap<Rumo, RumoContext>();

/** A Rumo whose context a test can reach. It is closed when the test ends. */
export async function openForTest(options: RumoOptions, own?: Parameters<typeof openParts>[1]): Promise<Rumo> {
  const { rumo, context } = assemble(await openParts(options, own));
  contexts.set(rumo, context);
  onTestFinished(() => rumo.close());
  return rumo;
}

export function contextOf(rumo: Rumo): RumoContext {
  const context = contexts.get(rumo);
  if (context === undefined) throw new Error("This Rumo was not opened with openForTest.");
  return context;
}
