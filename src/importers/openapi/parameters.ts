import { HTTP_STYLES, type HttpStyle } from "../../model/http-style.js";
import { compact } from "../imported.js";
import { flattened } from "../schema.js";
import { type Fields, typesOf } from "../schema-keywords.js";
import { type ApiDocument, recordOf } from "./document.js";
import type { Operation } from "./operations.js";

/** One value that an operation takes, and so one fact. */
export interface Parameter {
  /** `whole` is the body itself, and `body` one of its fields. */
  place: "path" | "query" | "headers" | "cookies" | "body" | "whole";
  name: string;
  required: boolean;
  schema: unknown;
  description?: unknown;
  /** It is neither text nor a number, so it cannot name a resource. */
  composite?: boolean;
  /** Absent where the handler's default is right. */
  style?: HttpStyle;
}

/** What keeps an operation from being sent as its document describes. */
export class Unsendable extends Error {}

export const JSON_MEDIA = /^[^;]*[/+]json\s*(;|$)/i;
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const PLACEHOLDER = /\{([^{}]+)\}/g;

const PLACES = new Map<unknown, Parameter["place"]>([
  ["path", "path"],
  ["query", "query"],
  ["querystring", "query"],
  ["header", "headers"],
  ["cookie", "cookies"],
]);
const COLLECTION_FORMATS = new Map<unknown, HttpStyle["style"]>([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
  ["tsv", "tabDelimited"],
]);
const OWN_HEADERS =
  /^(accept|content-type|content-length|host|transfer-encoding|connection|upgrade|expect|idempotency-key)$/i;

/** An operation's parameter objects. Its own replace those of its path. */
export function declaredParameters(operation: Operation, document: ApiDocument): Fields[] {
  const declared = new Map<string, Fields>();
  for (const node of operation.parameters) {
    const fields = document.resolved(node);
    if (fields === undefined) throw new Unsendable("one of its parameters is defined in a remote file");
    const name = String(fields.name ?? "");
    if (name === "" || fields.in === undefined) throw new Unsendable("one of its parameters has no `name` or no `in`");
    const place = String(fields.in).trim().toLowerCase().replace("formdata", "formData");
    const required = fields.required === undefined ? undefined : String(fields.required).toLowerCase() === "true";
    declared.set(`${place} ${place === "header" ? name.toLowerCase() : name}`, {
      ...fields,
      name,
      in: place,
      required,
    });
  }
  return [...declared.values()];
}

export function isAuthorization(fields: Fields): boolean {
  return fields.in === "header" && String(fields.name).toLowerCase() === "authorization";
}

/** All but the body's. */
export function parametersOf(operation: Operation, declared: readonly Fields[], document: ApiDocument): Parameter[] {
  const warn = (message: string): void => document.warnings.add("PARAMETER_CHANGED", `${operation.id}: ${message}`);
  const placeholders = new Set([...operation.path.matchAll(PLACEHOLDER)].map(([, name = ""]) => name));
  const parameters: Parameter[] = [];
  for (const fields of declared) {
    if (fields.in === "body" || fields.in === "formData" || isAuthorization(fields)) continue;
    const parameter = parameterOf(fields, document);
    const { place, name } = parameter;
    if (place === "headers" && !HEADER_NAME.test(name)) throw new Unsendable(`"${name}" is not a header name`);
    if (place === "headers" && OWN_HEADERS.test(name)) warn(`the header ${name} is left to Rumo, and is no fact.`);
    else if (place === "path" && !placeholders.delete(name)) warn(`its path has no {${name}}, so that was left out.`);
    else parameters.push(parameter);
  }
  // Some documents tell the operations on one path apart by a fragment, which HTTP never sends.
  const marker = /#([^=&]+)=/.exec(operation.path)?.[1];
  if (marker !== undefined && !declared.some(({ name }) => String(name).toLowerCase() === marker.toLowerCase())) {
    throw new Unsendable(`its path gives "${marker}" after a #, and no parameter sends that`);
  }
  for (const name of placeholders) {
    warn(`{${name}} is not declared, so it is taken as text.`);
    parameters.push({ place: "path", name, required: true, schema: { type: "string" } });
  }
  return parameters;
}

function parameterOf(fields: Fields, document: ApiDocument): Parameter {
  const name = String(fields.name);
  const place = PLACES.get(fields.in);
  if (place === undefined) throw new Unsendable(`the parameter "${name}" is in "${fields.in}", which is unknown`);
  const [mediaType = "", media] = Object.entries(recordOf(fields.content))[0] ?? [];
  if (fields.in === "querystring" && !/form-urlencoded/i.test(mediaType)) {
    throw new Unsendable(`its query string is ${mediaType}, and only a form can be sent`);
  }
  const schema = fields.schema ?? recordOf(media).schema ?? (document.isSwagger ? fields : undefined);
  const style = JSON_MEDIA.test(mediaType) ? { style: "json" as const } : styleOf(fields, place, schema, document);
  const required = place === "path" || fields.required === true;
  const types = typesOf(flattened(schema, document.follow));
  const composite = types.some((type) => /array|object|boolean/.test(type));
  // An empty list repeats its name no times, and a write would go without its filter.
  const canVanish = required && place === "query" && style === undefined && types.includes("array");
  const sendable = canVanish ? { allOf: [schema], minItems: 1 } : schema;
  return { place, name, required, schema: sendable, description: fields.description, composite, style };
}

/** From a parameter object, or from a form field's encoding object. */
export function styleOf(
  fields: Fields,
  place: Parameter["place"],
  schema: unknown,
  document: ApiDocument,
): HttpStyle | undefined {
  const { style, explode } = declaredStyle(
    fields,
    place === "path" || place === "headers" ? "simple" : "form",
    document,
  );
  const flat = flattened(schema, document.follow);
  const types = typesOf(flat);
  const mayBeObject = types.includes("object") || (types.length === 0 && flat.items === undefined);
  const isScalar = !mayBeObject && !types.includes("array") && flat.items === undefined;
  const allowReserved = fields.allowReserved === true && place !== "path" ? true : undefined;
  const isDefault = isScalar ? style !== "label" && style !== "matrix" : style === "form" && explode && !mayBeObject;
  if (isDefault && !allowReserved) return undefined;
  return compact({ style, explode, allowReserved, name: style === "matrix" ? String(fields.name) : undefined });
}

function declaredStyle(fields: Fields, fallback: HttpStyle["style"], document: ApiDocument): HttpStyle {
  if (document.isSwagger) {
    const { collectionFormat } = fields;
    return { style: COLLECTION_FORMATS.get(collectionFormat) ?? fallback, explode: collectionFormat === "multi" };
  }
  const wanted = fields.style === "cookie" ? "form" : (fields.style ?? fallback);
  const style = HTTP_STYLES.find((known) => known === wanted);
  if (style === undefined) throw new Unsendable(`the style "${wanted}" is unknown`);
  return { style, explode: typeof fields.explode === "boolean" ? fields.explode : style === "form" };
}
