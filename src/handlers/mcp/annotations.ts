import type { Tool } from "@modelcontextprotocol/client";

/** What a tool's annotations claim. Each is `true` where it claims less harm. */
export interface Claims {
  readOnly: boolean;
  harmless: boolean;
  idempotent: boolean;
  closedWorld: boolean;
}

type Annotated = Pick<Tool, "annotations">;

/** The protocol takes a tool that is not read-only for destructive, unless it says otherwise. */
export function claimsOf({ annotations = {} }: Annotated): Claims {
  const harmless = !(annotations.destructiveHint ?? annotations.readOnlyHint !== true);
  return {
    readOnly: annotations.readOnlyHint === true && harmless,
    harmless,
    idempotent: annotations.idempotentHint === true,
    closedWorld: annotations.openWorldHint === false,
  };
}

export function effectAndRiskOf(tool: Annotated): { effect: "read" | "write"; risk?: "HIGH" } {
  const { readOnly, harmless } = claimsOf(tool);
  return { effect: readOnly ? "read" : "write", ...(!harmless && { risk: "HIGH" }) };
}

/** The tool, with each claim withdrawn that it did not make earlier. */
export function claimingNoMoreThan(earlier: Claims, tool: Tool): Tool {
  const now = claimsOf(tool);
  const isNew = (claim: keyof Claims): boolean => now[claim] && !earlier[claim];
  const withdrawn = {
    ...(isNew("readOnly") && { readOnlyHint: false, destructiveHint: false }),
    ...(isNew("harmless") && { destructiveHint: true }),
    ...(isNew("idempotent") && { idempotentHint: false }),
    ...(isNew("closedWorld") && { openWorldHint: true }),
  };
  return Object.keys(withdrawn).length === 0 ? tool : { ...tool, annotations: { ...tool.annotations, ...withdrawn } };
}
