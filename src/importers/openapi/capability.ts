import type { CapabilityDefinition } from "../../catalog/definition.js";
import { HTTP_METHODS, type StyleMap } from "../../model/http-style.js";
import { compact } from "../imported.js";
import { celString, descriptionOf, factTemplate, literal } from "../text.js";
import { mayHaveBody } from "./body.js";
import type { Provision, Provisions } from "./chains.js";
import type { FactNames } from "./fact-names.js";
import type { Operation } from "./operations.js";
import { type Parameter, PLACEHOLDER } from "./parameters.js";
import type { ApiRequest } from "./request.js";
import type { Access } from "./services.js";

export function capabilityOf(
  request: ApiRequest,
  provisions: Provisions,
  names: FactNames,
  domain: string,
): CapabilityDefinition {
  const { operation, parameters, access } = request;
  const { id, aka, method, fields } = operation;
  const factsThat = (required: boolean): string[] =>
    parameters.filter((each) => each.required === required).map((each) => names.of(operation, each));
  const result = names.resultOf(operation);
  const chained = [...provisions].map(([key, each]) => [names.nameOf(key), expressionOf(each, operation, names)]);
  const extract: Record<string, string> = Object.fromEntries([[result, "result"], ...chained]);
  const path = (text: string): string => pathTemplate(text, request, names);
  const resource = resourcePath(request);
  return compact({
    id,
    aka,
    description: descriptionOf(fields.deprecated === true && "Deprecated", fields.summary, fields.description),
    domain,
    effect: effectOf(operation),
    requires: factsThat(true),
    optional: factsThat(false),
    provides: Object.keys(extract),
    extract: chained.length === 0 ? undefined : extract,
    resource: access && resource !== "" ? domain + path(resource) : undefined,
    summary: access && !operation.isRead ? `${method} ${path(operation.path)}` : undefined,
    expect: request.expect,
    run: access && handlerOf(request, access, names),
  });
}

/** Up to its last key, so that POST /orders/{id}/cancel and GET /orders/{id} touch the same thing. */
function resourcePath({ operation: { path }, parameters }: ApiRequest): string {
  const composites = parameters.filter(({ place, composite }) => place === "path" && composite);
  const keyed = path.slice(0, Math.min(path.length, ...composites.map(({ name }) => path.indexOf(`{${name}}`))));
  return keyed.slice(0, keyed.lastIndexOf("}") + 1);
}

function effectOf(operation: Operation): CapabilityDefinition["effect"] {
  if (operation.isRead) return "read";
  return operation.method === "DELETE" ? "irreversible" : "write";
}

function expressionOf(provision: Provision, operation: Operation, names: FactNames): string {
  if ("expression" in provision) return provision.expression;
  const fact = celString(names.of(operation, provision.parameter));
  return provision.parameter.required ? `facts[${fact}]` : `${fact} in facts ? facts[${fact}] : null`;
}

function pathTemplate(path: string, { operation, parameters }: ApiRequest, names: FactNames): string {
  const parts = (path.startsWith("/") ? path : `/${path}`).split(PLACEHOLDER).map((part, index) => {
    const parameter = parameters.find(({ place, name }) => index % 2 === 1 && place === "path" && name === part);
    if (parameter !== undefined) return factTemplate(names.of(operation, parameter));
    // A URL reads a backslash as a slash.
    return literal(part.replaceAll("\\", "%5C"));
  });
  return parts.join("");
}

function handlerOf(request: ApiRequest, access: Access, names: FactNames): CapabilityDefinition["run"] {
  const { operation, parameters, body, paged } = request;
  const mediaType = body?.mediaType;
  const at = (place: Parameter["place"]): Parameter[] => parameters.filter((each) => each.place === place);
  const templates = (place: Parameter["place"], fixed: Iterable<[string, string]> = []): Record<string, string> =>
    Object.fromEntries([...at(place).map((each) => [each.name, factTemplate(names.of(operation, each))]), ...fixed]);
  const stylesAt = (place: Parameter["place"]): StyleMap => {
    const keyOf = (each: Parameter): string => (place === "path" ? names.of(operation, each) : each.name);
    return Object.fromEntries(at(place).flatMap((each) => (each.style ? [[keyOf(each), each.style]] : [])));
  };
  const namesType = mediaType !== undefined && mediaType !== "application/json";
  const http = compact({
    method: HTTP_METHODS.find((method) => method === operation.method),
    service: access.service,
    path: pathTemplate(operation.path, request, names),
    query: templates("query", access.query),
    headers: templates("headers", namesType ? [["content-type", literal(mediaType)]] : []),
    cookies: templates("cookies", access.cookies),
    styles: compact({
      path: stylesAt("path"),
      query: stylesAt("query"),
      headers: stylesAt("headers"),
      cookies: stylesAt("cookies"),
      body: body?.styles,
    }),
    paged,
    optionalBody: body?.requires && { requires: body.requires },
  });
  if (!mayHaveBody(operation)) return { http };
  // Without `body: null`, the handler would send the facts themselves.
  return { http: { ...http, body: mediaType === undefined ? null : (templates("whole").body ?? templates("body")) } };
}
