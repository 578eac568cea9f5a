import type { z } from "zod";
import type { Handler } from "../../../model/handler.js";
import type { Snippet } from "../../snippet.js";

/** All that the loader knows about one kind of handler. A new kind is one such file, listed in `index.ts`. */
export interface HandlerKind<Loaded extends Handler> {
  /** From what stands under its key to the loaded handler. */
  schema: z.ZodType<Loaded>;
  /** `never` cannot be declared a write. The others give the default effect. */
  writes(handler: Loaded): "never" | "if declared" | "by default";
  /** Its expressions and templates, with paths from its own key. */
  snippets(handler: Loaded): Snippet[];
  /** It is told who asks, whatever its templates read. */
  seesPrincipal?: boolean;
  /** Makes its paths absolute. After a `merge` its keys may come from several files, so each has its own folder. */
  anchor?(handler: Loaded, folderOf: (...keys: string[]) => string): Loaded;
}
