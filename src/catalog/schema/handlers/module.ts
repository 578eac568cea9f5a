import { resolve } from "node:path";
import type { Handler } from "../../../model/handler.js";
import { moduleReference } from "../primitives.js";
import type { HandlerKind } from "./kind.js";

export const module = {
  schema: moduleReference.describe("`./handlers.mjs#name`, called as `name(input, context)`."),
  writes: () => "by default",
  snippets: () => [],
  seesPrincipal: true,
  anchor: (handler, folderOf) => ({ ...handler, path: resolve(folderOf(), handler.path) }),
} satisfies HandlerKind<Extract<Handler, { kind: "module" }>>;
