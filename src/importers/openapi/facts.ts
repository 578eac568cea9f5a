import { isDeepStrictEqual } from "node:util";
import { compact, type FactDefinition } from "../imported.js";
import { documentedAs } from "../outline.js";
import { flattened, portableSchema } from "../schema.js";
import { descriptionOf } from "../text.js";
import type { ApiDocument } from "./document.js";
import type { FactNames } from "./fact-names.js";
import type { Parameter } from "./parameters.js";
import type { ApiRequest } from "./request.js";
import { resultSchemaOf } from "./responses.js";

export function factsOf(
  requests: readonly ApiRequest[],
  names: FactNames,
  chained: ReadonlySet<string>,
  document: ApiDocument,
): FactDefinition[] {
  const uses = new Map<string, Parameter[]>();
  for (const { operation, parameters } of requests) {
    for (const parameter of parameters) {
      const key = names.keyOf(operation, parameter);
      uses.set(key, [...(uses.get(key) ?? []), parameter]);
    }
  }
  const inputs = [...uses].map(([key, all]) => {
    const id = names.nameOf(key);
    return document.warnings.about(id, () => parameterFact(id, all, chained.has(key), document));
  });
  const results = requests.map(({ operation }) => {
    const schema = documentedAs(resultSchemaOf(operation, document), document.follow);
    return compact({ id: names.resultOf(operation), schema });
  });
  return [...inputs, ...results].map(({ id, ...fact }) => compact({ id, aka: names.akas.get(id), ...fact }));
}

function parameterFact(id: string, uses: Parameter[], isChained: boolean, document: ApiDocument): FactDefinition {
  const flat = flattened(uses[0]?.schema, document.follow);
  const description = descriptionOf(uses[0]?.description ?? flat.description);
  // A chained value comes from a reply, and may be null.
  const assertions = isChained ? documentedAs(uses[0]?.schema, document.follow) : schemaOf(id, uses, document);
  const schema = { ...assertions, ...compact({ description }) };
  return compact({ id, literal: true, sensitive: flat.format === "password" || undefined, schema });
}

/** Operations that share a fact may describe it differently, and it must do for each. */
function schemaOf(id: string, uses: readonly Parameter[], document: ApiDocument): Record<string, unknown> {
  const schemas: Record<string, unknown>[] = [];
  for (const use of uses) {
    const { schema, unchecked } = portableSchema(use.schema, document.follow);
    if (!schemas.some((known) => isDeepStrictEqual(known, schema))) schemas.push(schema);
    if (unchecked.length > 0) {
      document.warnings.add("SCHEMA_LOOSENED", `${id}: only the server checks ${unchecked.join(", ")}.`);
    }
  }
  if (schemas.length === 1) return schemas[0] ?? {};
  return { anyOf: schemas.map((schema) => (schema.$defs === undefined ? schema : {})) };
}
