import type { Fields } from "../schema-keywords.js";
import type { ApiDocument } from "./document.js";
import type { Operation } from "./operations.js";
import { JSON_MEDIA } from "./parameters.js";

/** The 2xx responses, or failing those the default one. */
export function successesOf({ fields }: Operation, document: ApiDocument): Fields[] {
  const responses = document.resolved(fields.responses) ?? {};
  const statuses = Object.keys(responses).filter((status) => /^2(\d\d|xx)$/i.test(status));
  return (statuses.length > 0 ? statuses : ["default"]).map((status) => document.resolved(responses[status]) ?? {});
}

/** The schema of the first success that is JSON. */
export function resultSchemaOf(operation: Operation, document: ApiDocument): unknown {
  return successesOf(operation, document)
    .map((response) => jsonSchemaOf(response, document))
    .find((schema) => schema !== undefined);
}

export function jsonSchemaOf(response: Fields, document: ApiDocument): unknown {
  const content = Object.entries(document.resolved(response.content) ?? {});
  const [, media] = content.find(([type]) => JSON_MEDIA.test(type) || type === "*/*") ?? [];
  return response.schema ?? document.resolved(media)?.schema;
}
