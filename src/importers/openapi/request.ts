import { HTTP_METHODS } from "../../model/http-style.js";
import { type Body, bodyOf } from "./body.js";
import { type ApiDocument, recordOf } from "./document.js";
import type { Operation } from "./operations.js";
import { type Paging, pagingOf } from "./paging.js";
import { declaredParameters, isAuthorization, type Parameter, parametersOf, Unsendable } from "./parameters.js";
import type { Access, ServiceBuilder } from "./services.js";
import { expectationOf } from "./success-flag.js";

/** An operation and all that it sends. */
export interface ApiRequest {
  operation: Operation;
  parameters: Parameter[];
  body?: Body;
  paged?: Paging;
  expect?: string;
  /** Absent if it cannot be sent. */
  access?: Access;
}

export function requestOf(operation: Operation, document: ApiDocument, services: ServiceBuilder): ApiRequest {
  const { id, method, fields, change } = operation;
  if (change !== undefined) {
    const message = `${id}: it is a GET, but "${change}" in its name says that it changes something, so it is a write.`;
    document.warnings.add(
      "GET_AS_WRITE",
      message,
      `If it only reads, add the capability: { patch: ${operation.aka ?? id}, effect: read }`,
    );
  }
  for (const name of Object.keys(recordOf(fields.callbacks))) {
    document.warnings.add("NOT_IMPORTED", `${id}: the callback "${name}" is a call that the API makes, not Rumo.`);
  }
  try {
    if (!HTTP_METHODS.some((known) => known === method)) throw new Unsendable(`the method ${method} is not supported`);
    const declared = declaredParameters(operation, document);
    const parameters = parametersOf(operation, declared, document);
    const body = bodyOf(operation, declared, document);
    const access = services.accessFor(operation, declared.find(isAuthorization));
    const given = parameters.filter((parameter) => !isCredential(parameter, access));
    const paged = operation.isRead && method === "GET" ? pagingOf(operation, given, document) : undefined;
    const expect = expectationOf(operation, document);
    return { operation, parameters: [...given, ...(body?.parameters ?? [])], body, paged, expect, access };
  } catch (error) {
    if (!(error instanceof Unsendable)) throw error;
    // A request without one of its parameters could do more than was asked.
    const message = `${id}: it has no handler, because ${error.message}.`;
    document.warnings.add("NOT_RUNNABLE", message, "Mend the document, or patch `requires` and `run`.");
    return { operation, parameters: [] };
  }
}

/** Some documents declare an API key as a parameter too. A credential is never a fact. */
function isCredential({ place, name }: Parameter, access: Access): boolean {
  if (place === "headers") return access.headers.has(name.toLowerCase());
  return (place === "query" || place === "cookies") && access[place].has(name);
}
