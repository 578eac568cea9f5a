import { loadCatalog } from "../../../../src/catalog/load.js";
import { type CompiledCatalog, compileCatalog } from "../../../../src/engines/compiled-catalog.js";

export const WINDOW_MS = 3_600_000;
export const CONFIRMATION_TTL_MS = 86_400_000;
export const LARGE = 500;
export const FORBIDDEN = 9000;
export const APPROVER = { user: "rui", roles: ["treasury", "reviewer"] };

const POLICY = `
  permit (principal, action, resource);
  @confirm("treasury") permit (principal, action, resource) when { context.input.amount >= ${LARGE} };
  forbid (principal, action, resource) when { context.input.amount >= ${FORBIDDEN} };`;

let compiled: CompiledCatalog | undefined;

/** Loading it costs more than a history does. It has no capability, so processes may share it. */
export async function rules(): Promise<CompiledCatalog> {
  compiled ??= await compileCatalog(await loadCatalog({ policies: [{ text: POLICY }] }), {}, "");
  return compiled;
}
