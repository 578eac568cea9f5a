import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** A CommonJS program has a copy of the SDK of its own, which shares no class and no state with the one that Rumo imports. */
export function copiesOf<Module>(name: string, imported: Module): Module[] {
  try {
    return require.resolve("@openai/agents") in require.cache ? [imported, require(name)] : [imported];
  } catch {
    // A bundle has no packages to resolve, and one copy.
    return [imported];
  }
}
