import type { StyleMap } from "../../model/http-style.js";
import { alternativesOf, type FlatSchema, flattened, isReadOnly } from "../schema.js";
import { type Fields, typesOf } from "../schema-keywords.js";
import { type ApiDocument, listOf, recordOf } from "./document.js";
import { type FormField, formField, TEXT_OR_BYTES, uploadOf } from "./form-fields.js";
import { agrees, chooseMediaType, concreteType, FORM, JSON_PATCH, MERGE_PATCH, MULTIPART } from "./media-type.js";
import type { Operation } from "./operations.js";
import { JSON_MEDIA, type Parameter, styleOf, Unsendable } from "./parameters.js";

export interface Body {
  mediaType: string;
  parameters: Parameter[];
  styles?: StyleMap;
  /** For a body that may be left out: the fields that it must have if it is not. */
  requires?: string[];
}

export function mayHaveBody({ method }: Operation): boolean {
  return method !== "GET" && method !== "HEAD";
}

export function bodyOf(operation: Operation, declared: readonly Fields[], document: ApiDocument): Body | undefined {
  const body = document.isSwagger ? swaggerBody(operation, declared, document) : requestBody(operation, document);
  if (body === undefined || mayHaveBody(operation)) return body;
  document.warnings.add("NOT_IMPORTED", `${operation.id}: a ${operation.method} has no body, so that was left out.`);
  return undefined;
}

function requestBody(operation: Operation, document: ApiDocument): Body | undefined {
  const local = (node: unknown): Fields => {
    const fields = document.resolved(node);
    if (fields === undefined) throw new Unsendable("its body is defined in a remote file");
    return fields;
  };
  const declared = local(operation.fields.requestBody);
  const content = local(declared.content);
  const offered = new Map(Object.entries(content).map(([type, media]) => [type, document.resolved(media)?.schema]));
  const chosen = chooseMediaType(offered, operation, document);
  return chosen === undefined ? undefined : contentBody(chosen, local(content[chosen]), declared, operation, document);
}

function swaggerBody(operation: Operation, declared: readonly Fields[], document: ApiDocument): Body | undefined {
  const consumes = listOf(operation.fields.consumes ?? document.root.consumes).map(String);
  const whole = declared.find((fields) => fields.in === "body");
  if (whole !== undefined) {
    const mediaType = chooseMediaType(new Map(consumes.map((type) => [type, whole.schema])), operation, document);
    return contentBody(mediaType ?? "*/*", { schema: whole.schema }, whole, operation, document);
  }
  const fields = declared.filter((each) => each.in === "formData");
  if (fields.length === 0) return undefined;
  const parameters = fields.map((field): Parameter => {
    const common = { place: "body" as const, name: String(field.name), required: field.required === true };
    const upload = uploadOf(field, {}, document.follow);
    if (upload !== undefined) return { ...common, ...upload };
    return { ...common, schema: field, description: field.description, style: styleOf(field, "body", field, document) };
  });
  const isMultipart =
    parameters.some(({ style }) => style?.style === "file") ||
    (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  return { mediaType: isMultipart ? MULTIPART : FORM, parameters, styles: stylesOf(parameters) };
}

function contentBody(
  offered: string,
  media: Fields,
  declared: Fields,
  operation: Operation,
  document: ApiDocument,
): Body {
  const flat = flattened(media.schema, document.follow);
  const mediaType = concreteType(offered, media.schema, document);
  const { description, required } = declared;
  const whole = (schema: unknown, styles?: StyleMap): Body => ({
    mediaType,
    styles,
    parameters: [{ place: "whole", name: "body", description, required: required === true, schema }],
  });
  const isMultipart = mediaType.toLowerCase().startsWith(MULTIPART);
  const isJson = JSON_MEDIA.test(mediaType);
  if (!isJson && !isMultipart && !mediaType.toLowerCase().startsWith(FORM)) {
    if (/^multipart\//i.test(mediaType)) throw new Unsendable(`its body is ${mediaType}`);
    if (flat.format !== "binary") {
      document.warnings.add(
        "BODY_AS_TEXT",
        `${operation.id}: its ${mediaType} body is sent as the text that it is given.`,
      );
    }
    return whole(TEXT_OR_BYTES);
  }
  if (JSON_PATCH.test(mediaType) && !agrees(mediaType, media.schema, document)) {
    // The schema is of one step of the patch, or of the record. Some frameworks offer the type for any POST.
    if (flat.properties.has("op")) return whole({ type: "array", items: media.schema });
    if (operation.method === "PATCH")
      return whole({ type: "array", items: { type: "object", required: ["op", "path"] } });
  }

  const fieldOf = (name: string, schema: unknown): FormField => {
    if (!isJson) return formField(schema, recordOf(recordOf(media.encoding)[name]), isMultipart, document);
    // In a merge patch, null removes a field.
    return { schema: MERGE_PATCH.test(mediaType) ? { allOf: [schema], nullable: true } : schema };
  };
  if (!hasFixedFields(flat)) {
    if (isJson)
      return whole(
        MERGE_PATCH.test(mediaType) && typesOf(flat).length === 0
          ? { type: "object", allOf: [media.schema] }
          : media.schema,
      );
    const fields = everyFieldOf(media.schema, document).map(([name, schema]) => ({ name, ...fieldOf(name, schema) }));
    // The document's schema takes a file for text, and would refuse its name and type.
    const hasFile =
      isMultipart &&
      fields.some(({ style, schema }) => style?.style === "file" || uploadOf(schema, {}, document.follow));
    return whole(hasFile ? { type: "object", required: [...flat.required] } : media.schema, stylesOf(fields));
  }

  const names = [...new Set([...flat.properties.keys(), ...flat.required])];
  const sent = names.filter((name) => !isReadOnly(flat.properties.get(name), document.follow));
  const needed = sent.filter((name) => flat.required.has(name));
  // Documents that say nothing mostly do need their body, and an optional fact would cause no step to fetch it.
  const isOptional = required === false && needed.length > 0;
  const parameters = sent.map(
    (name): Parameter => ({
      place: "body",
      name,
      required: !isOptional && needed.includes(name),
      ...fieldOf(name, flat.properties.get(name)),
    }),
  );
  return { mediaType, parameters, styles: stylesOf(parameters), requires: isOptional ? needed : undefined };
}

/** Only then can each field be a fact of its own, with nothing lost. */
function hasFixedFields(schema: FlatSchema): boolean {
  const isOpen = schema.additionalProperties || schema.patternProperties || schema.choices.length > 0;
  return schema.properties.size > 0 && !isOpen && !typesOf(schema).includes("array");
}

/** The fields of all of a body's choices. */
function everyFieldOf(schema: unknown, { follow }: ApiDocument): [name: string, schema: unknown][] {
  const fields = new Map<string, unknown>();
  for (const [name, field] of alternativesOf(schema, follow).flatMap(({ properties }) => [...properties])) {
    fields.set(name, fields.has(name) ? { anyOf: [fields.get(name), field] } : field);
  }
  return [...fields];
}

function stylesOf(fields: readonly Pick<Parameter, "name" | "style">[]): StyleMap {
  return Object.fromEntries(fields.flatMap(({ name, style }) => (style ? [[name, style]] : [])));
}
