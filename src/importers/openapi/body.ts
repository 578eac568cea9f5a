import type { HttpStyle } from "../../model/http-style.js";
import { type FlatSchema, flattened, isReadOnly } from "../schema.js";
import { type Fields, typesOf } from "../schema-keywords.js";
import { type ApiDocument, listOf, recordOf } from "./document.js";
import { isRead, type Operation } from "./operations.js";
import { JSON_MEDIA, type Parameter, styleOf, Unsendable } from "./parameters.js";

export interface Body {
  mediaType: string;
  parameters: Parameter[];
}

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";
const PREFERENCE = [
  /^application\/json\s*(;|$)/i,
  JSON_MEDIA,
  /^(\*|application)\/\*/,
  /form-urlencoded/i,
  /form-data/i,
];
const FILE = { type: ["string", "object"], description: "Its text, or { filename, type } with `text` or `base64`." };

export function bodyOf(operation: Operation, declared: readonly Fields[], document: ApiDocument): Body | undefined {
  const body = document.isSwagger ? swaggerBody(operation, declared, document) : requestBody(operation, document);
  if (body === undefined || !isRead(operation)) return body;
  document.warnings.add("NOT_IMPORTED", `${operation.id}: a ${operation.method} has no body, so that was left out.`);
  return undefined;
}

function requestBody(operation: Operation, document: ApiDocument): Body | undefined {
  const declared = document.resolved(operation.fields.requestBody);
  if (declared === undefined) throw new Unsendable("its body is defined in a remote file");
  const content = recordOf(declared.content);
  const chosen = chooseMediaType(Object.keys(content), operation, document);
  if (chosen === undefined) return undefined;
  const media = document.resolved(content[chosen]);
  if (media === undefined) throw new Unsendable("its body is defined in a remote file");
  return contentBody(chosen, media, declared, operation, document);
}

function swaggerBody(operation: Operation, declared: readonly Fields[], document: ApiDocument): Body | undefined {
  const consumes = listOf(operation.fields.consumes ?? document.root.consumes).map(String);
  const whole = declared.find((fields) => fields.in === "body");
  if (whole !== undefined) {
    const mediaType = chooseMediaType(consumes, operation, document) ?? "application/json";
    return contentBody(mediaType, { schema: whole.schema }, whole, operation, document);
  }
  const fields = declared.filter((each) => each.in === "formData");
  if (fields.length === 0) return undefined;
  const isMultipart =
    fields.some(({ type }) => type === "file") || (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  const parameters = fields.map((field): Parameter => {
    const common = { place: "body" as const, name: String(field.name), required: field.required === true };
    if (field.type === "file") return { ...common, schema: FILE, style: { style: "file" } };
    return { ...common, schema: field, description: field.description, style: styleOf(field, "body", field, document) };
  });
  return { mediaType: isMultipart ? MULTIPART : FORM, parameters };
}

function chooseMediaType(offered: string[], { id }: Operation, { warnings }: ApiDocument): string | undefined {
  const chosen = PREFERENCE.flatMap((pattern) => offered.filter((type) => pattern.test(type)))[0] ?? offered[0];
  const others = offered.filter((type) => type !== chosen);
  if (others.length > 0) warnings.add("ALTERNATIVE_UNUSED", `${id}: it sends ${chosen}, not ${others.join(" or ")}.`);
  return chosen;
}

function contentBody(offered: string, media: Fields, declared: Fields, { id }: Operation, document: ApiDocument): Body {
  const flat = flattened(media.schema, document.follow);
  const mediaType = concreteType(offered, flat);
  const whole = { place: "whole" as const, name: "body", description: declared.description };
  const required = declared.required === true;
  const isMultipart = mediaType.toLowerCase().startsWith(MULTIPART);
  const isJson = JSON_MEDIA.test(mediaType);
  if (!isJson && !isMultipart && !mediaType.toLowerCase().startsWith(FORM)) {
    if (/^multipart\//i.test(mediaType)) throw new Unsendable(`its body is ${mediaType}`);
    document.warnings.add("BODY_AS_TEXT", `${id}: its ${mediaType} body is sent as the text that it is given.`);
    return { mediaType, parameters: [{ ...whole, required, schema: { type: "string" } }] };
  }
  if (!hasFixedFields(flat)) return { mediaType, parameters: [{ ...whole, required, schema: media.schema }] };

  const names = [...new Set([...flat.properties.keys(), ...flat.required])];
  const parameters = names.flatMap((name): Parameter[] => {
    const schema = flat.properties.get(name);
    if (isReadOnly(schema, document.follow)) return [];
    const field = { place: "body" as const, name, required: flat.required.has(name), schema };
    if (isJson) return [field];
    const style = fieldStyle(recordOf(recordOf(media.encoding)[name]), schema, isMultipart, document);
    return [{ ...field, style, schema: style?.style === "file" ? fileSchema(schema, document) : schema }];
  });
  return { mediaType, parameters };
}

function concreteType(offered: string, schema: FlatSchema): string {
  if (!offered.includes("*")) return offered;
  if (offered.startsWith("text/")) return "text/plain";
  const mayBeJson = /^(\*|application)\//.test(offered) && schema.format !== "binary";
  return mayBeJson ? "application/json" : "application/octet-stream";
}

/** Only then can each field be a fact of its own, with nothing lost. */
function hasFixedFields(schema: FlatSchema): boolean {
  const isOpen = schema.additionalProperties || schema.patternProperties || schema.oneOf || schema.anyOf;
  return schema.properties.size > 0 && !isOpen && !typesOf(schema).includes("array");
}

function fieldStyle(
  encoding: Fields,
  schema: unknown,
  isMultipart: boolean,
  document: ApiDocument,
): HttpStyle | undefined {
  const flat = flattened(schema, document.follow);
  const item = flat.items === undefined ? flat : flattened(flat.items, document.follow);
  if (isMultipart && (item.format === "binary" || item.contentMediaType || item.contentEncoding === "binary")) {
    return { style: "file" };
  }
  const isStyled =
    encoding.style !== undefined || encoding.explode !== undefined || encoding.allowReserved !== undefined;
  if (!isStyled && JSON_MEDIA.test(String(encoding.contentType))) return { style: "json" };
  if (isMultipart) return undefined;
  // With no style, a form's object is JSON text.
  if (!isStyled && typesOf(flat).includes("object")) return { style: "json" };
  return styleOf(encoding, "body", schema, document);
}

function fileSchema(schema: unknown, document: ApiDocument): unknown {
  return flattened(schema, document.follow).items === undefined ? FILE : { type: "array", items: FILE };
}
