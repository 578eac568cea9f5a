import { z } from "zod";
import { catalogSchema } from "./catalog.js";

/** The text of schema/rumo.schema.json. It describes shapes; references and expressions are left to `rumo check`. */
export function publishedSchema(): string {
  const schema = z.toJSONSchema(catalogSchema, { io: "input", unrepresentable: "any", target: "draft-7" });
  return `${JSON.stringify(schema, null, 2)}\n`;
}
