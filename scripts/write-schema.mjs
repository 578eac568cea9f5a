// Writes the JSON Schema that editors use, from the schemas that the loader checks with.
import { writeFileSync } from "node:fs";
import { tsImport } from "tsx/esm/api";

const { publishedSchema } = await tsImport("../src/catalog/schema/published.ts", import.meta.url);
writeFileSync(new URL("../schema/rumo.schema.json", import.meta.url), publishedSchema());

const { publishedTestSchema } = await tsImport("../src/oversight/cases/schema.ts", import.meta.url);
writeFileSync(new URL("../schema/test.schema.json", import.meta.url), publishedTestSchema());
