import { onTestFinished } from "vitest";
import {
  type CapabilityDefinition,
  type CatalogDefinition,
  createRumo,
  type PlanDocument,
  type Rumo,
  type RumoOptions,
} from "../../src/index.js";

export type StepDocument = PlanDocument["steps"][number];

export const ALLOW_ALL = [{ text: "permit (principal, action, resource);" }];

export async function open(catalog: RumoOptions["catalog"], options: RumoOptions = {}): Promise<Rumo> {
  const rumo = await createRumo({ catalog, db: ":memory:", ...options });
  onTestFinished(() => rumo.close());
  return rumo;
}

export function step(
  id: string,
  capabilityId: string,
  input: StepDocument["input"] = {},
  dependsOn: string[] = [],
): StepDocument {
  return { id, capabilityId, input, dependsOn };
}

export function from(id: string, path?: string): object {
  return { $step: id, path };
}

export async function problemsOf(rumo: Rumo, ...steps: StepDocument[]): Promise<string> {
  const { problems } = await rumo.validate({ steps });
  return problems.map(({ code, message }) => `${code} ${message}`).join("\n");
}

type Behaviour = (input: Record<string, unknown>) => unknown;

/** Permits are read, decided on and released. Only "bad" is not approved. `calls` records what reached a handler. */
export function permits(more: CatalogDefinition = {}): {
  catalog: CatalogDefinition;
  calls: string[];
  behave: Map<string, Behaviour>;
} {
  const calls: string[] = [];
  const behave = new Map<string, Behaviour>();
  const recorded = (definition: CapabilityDefinition, usual: Behaviour): CapabilityDefinition => ({
    effect: "read",
    ...definition,
    run(input: Record<string, unknown>) {
      calls.push(`${definition.id} ${input.permitId ?? (input.permit as { id: string }).id}`);
      return (behave.get(definition.id ?? "") ?? usual)(input);
    },
  });
  const read: Behaviour = ({ permitId }) => ({ id: permitId, approved: permitId !== "bad", other: "bad" });
  const resource = ["permit/$", "{facts.permitId}"].join("");
  const release = {
    requires: ["permitId"],
    provides: ["released"],
    effect: "write",
    resource,
    verify: "verify",
  } as const;
  const catalog: CatalogDefinition = {
    policies: ALLOW_ALL,
    ...more,
    capabilities: [
      recorded({ id: "get", requires: ["permitId"], optional: ["site"], provides: ["permit"], resource }, read),
      recorded({ id: "getCached", requires: ["permitId"], provides: ["permit"], confidence: 0.5 }, read),
      recorded(
        { id: "decide", requires: ["permit"], provides: ["ok"] },
        ({ permit }) => (permit as { approved: boolean }).approved,
      ),
      recorded({ id: "release", ...release, optional: ["site"], cost: 2 }, () => true),
      recorded({ id: "releaseByMail", ...release, fallbackFor: "release" }, () => true),
      recorded({ id: "revoke", requires: ["permitId"], provides: ["revoked"], effect: "write", resource }, () => true),
      recorded({ id: "verify", requires: ["permitId"] }, () => true),
      ...(more.capabilities ?? []),
    ],
    constraints: [{ id: "checked", before: "fact:released", expression: "facts.ok" }, ...(more.constraints ?? [])],
  };
  return { catalog, calls, behave };
}

/** The three steps that release one permit, with ids that end in `suffix`. */
export function releasing(permitId: string, suffix = ""): StepDocument[] {
  return [
    step(`g${suffix}`, "get", { permitId }),
    step(`d${suffix}`, "decide", { permit: from(`g${suffix}`, "permit") }),
    step(`r${suffix}`, "release", { permitId }, [`d${suffix}`]),
  ];
}
