import { unlessFlagFails } from "../../policy/success-flag.js";
import { alternativesOf, type FlatSchema, type Follow } from "../schema.js";
import { typesOf } from "../schema-keywords.js";
import { type ApiDocument, listOf } from "./document.js";
import type { Operation } from "./operations.js";
import { jsonSchemaOf, successesOf } from "./responses.js";

const YES_OR_NO = /^(ok|(is_?)?(success|successful|succeeded))$/i;
const VERDICT = /^(stat|status|result)$/i;
const GOOD = /^(ok|success)$/i;
const BAD = /^(error|err|fail|failed|failure|ko|nok|not_?ok)$/i;
const WRAPPED = /^(errors?|error_?(code|message)|data|results?)$/i;

/** The `expect` of an operation whose reply says in a field whether the call worked. */
export function expectationOf(operation: Operation, document: ApiDocument): string | undefined {
  const { follow } = document;
  const replies = successesOf(operation, document).map((each) => alternativesOf(jsonSchemaOf(each, document), follow));
  const shapes = replies.flat();
  for (const name of new Set(shapes.flatMap(({ properties }) => [...properties.keys()]))) {
    const value = successValueOf(name, shapes, operation, follow);
    if (value === undefined) continue;
    const isPromised = replies.every(
      ([whole, ...choices]) =>
        whole?.required.has(name) || (choices.length > 0 && choices.every((each) => each.required.has(name))),
    );
    // A read's result may become a list by paging. A write that lacks its promised flag has not said that it worked.
    return isPromised && !operation.isRead ? `result.${name} == ${value}` : unlessFlagFails(name, value);
  }
  return undefined;
}

/** As CEL. Undefined unless the field is about the call, and not about the record that it returns. */
function successValueOf(
  name: string,
  shapes: readonly FlatSchema[],
  { isRead }: Operation,
  follow: Follow,
): string | undefined {
  if (!YES_OR_NO.test(name) && !VERDICT.test(name)) return undefined;
  const holders = shapes.filter(({ properties }) => properties.has(name));
  const schemas = holders.flatMap(({ properties }) => alternativesOf(properties.get(name), follow));
  const listed = schemas.flatMap((schema) => (schema.const === undefined ? listOf(schema.enum) : [schema.const]));
  const isBoolean = schemas.some((schema) => typesOf(schema).includes("boolean"));
  const values = [...new Set(listed.length === 0 && isBoolean ? [true, false] : listed)].filter(
    (each) => each !== null,
  );

  const [good, bad] = YES_OR_NO.test(name) ? [/^(true|1)$/, /^(false|0)$/] : [GOOD, BAD];
  const [success, ...failures] = values.toSorted((a, b) => Number(good.test(String(b))) - Number(good.test(String(a))));
  if (!good.test(String(success)) || !failures.every((each) => bad.test(String(each)))) return undefined;

  // Where failure is documented too, it may be an answer: a build that failed, or a health check.
  const fields = holders.flatMap(({ properties }) => [...properties.keys()]).filter((each) => each !== name);
  const isEnvelope = !fields.includes("id") && fields.some((each) => WRAPPED.test(each));
  const isAboutTheCall =
    failures.length === 0 || isEnvelope || (!isRead && (name === "ok" || !fields.includes("id") || holders.length > 1));
  if (!isAboutTheCall) return undefined;
  return isBoolean ? "true" : JSON.stringify(success);
}
