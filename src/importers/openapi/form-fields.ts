import type { HttpStyle } from "../../model/http-style.js";
import { alternativesOf, type FlatSchema, type Follow, flattened } from "../schema.js";
import { type Fields, typesOf } from "../schema-keywords.js";
import type { ApiDocument } from "./document.js";
import { JSON_MEDIA, styleOf } from "./parameters.js";

const FILE = {
  type: ["string", "object"],
  properties: { filename: {}, type: {}, text: {}, base64: {} },
  additionalProperties: false,
  description: "Its text, or { filename, type } with `text` or `base64`.",
};

export const TEXT_OR_BYTES = {
  type: ["string", "object"],
  required: ["base64"],
  properties: { filename: {}, type: {}, base64: {} },
  additionalProperties: false,
  description: "Its text, its bytes, or { base64 }.",
};

export interface FormField {
  schema: unknown;
  style?: HttpStyle;
}

/** How a field of a form is written, and what it accepts. */
export function formField(schema: unknown, encoding: Fields, isMultipart: boolean, document: ApiDocument): FormField {
  const upload = isMultipart ? uploadOf(schema, encoding, document.follow) : undefined;
  if (upload !== undefined) return upload;
  const isStyled =
    encoding.style !== undefined || encoding.explode !== undefined || encoding.allowReserved !== undefined;
  if (!isStyled && JSON_MEDIA.test(String(encoding.contentType))) return { schema, style: { style: "json" } };
  if (isMultipart && encoding.style !== "deepObject") return { schema };
  // With no style, a form's object is JSON text.
  const isJson = !isStyled && typesOf(flattened(schema, document.follow)).includes("object");
  return { schema, style: isJson ? { style: "json" } : styleOf(encoding, "body", schema, document) };
}

/** Undefined unless the field, one of its choices, or an item of one of those is a file. */
export function uploadOf(schema: unknown, { contentType }: Fields, follow: Follow): FormField | undefined {
  const choices = alternativesOf(schema, follow);
  const items = choices.flatMap((each) => (each.items === undefined ? [] : alternativesOf(each.items, follow)));
  const isLeaf = (each: FlatSchema): boolean => each.items === undefined && each.choices.length === 0;
  const isMedia =
    typeof contentType === "string" && !JSON_MEDIA.test(contentType) && !/^text\/plain/i.test(contentType);
  const isFile = (each: FlatSchema): boolean =>
    each.format === "binary" ||
    each.type === "file" ||
    each.contentEncoding === "binary" ||
    Boolean(each.contentMediaType) ||
    // From OpenAPI 3.1 on, raw bytes have no type.
    (isMedia && isLeaf(each) && each.type === undefined && each.properties.size === 0);
  const [one, many] = [choices.some(isFile), items.some(isFile)];
  if (!one && !many) return undefined;

  const isNull = (each: FlatSchema): boolean => each.type === "null";
  const others = [...choices, ...items].filter((each) => isLeaf(each) && !isFile(each) && !isNull(each));
  // Where text may be a URL or a stored file's id, it must not be uploaded as a file's content.
  if (others.length > 0)
    return {
      schema: {
        anyOf: [schema, ...(one ? [TEXT_OR_BYTES] : []), ...(many ? [{ type: "array", items: TEXT_OR_BYTES }] : [])],
      },
    };
  const forms = [
    ...(one ? [FILE] : []),
    ...(many ? [{ type: "array", items: FILE }] : []),
    ...(choices.some(isNull) ? [{ type: "null" }] : []),
  ];
  return { schema: forms.length === 1 ? forms[0] : { anyOf: forms }, style: { style: "file" } };
}
