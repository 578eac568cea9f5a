import { z } from "zod";
import type { ServiceAuth } from "../../model/service.js";
import { isPostgresUrl } from "../../model/sql-handler.js";
import { address, headers } from "./handlers/http.js";
import { aka, complain, moduleReference, object, soleValue, text } from "./primitives.js";

const url = text.superRefine((given, context) => {
  if (isPostgresUrl(given) || address.safeParse(given).success) return;
  complain(context, "must start with http://, https://, postgres:// or ${env.NAME}", {
    hint: 'For example: "${env.API_URL}/v1"',
  });
});

const basic = object({ username: text, password: z.string() });

const oauth2 = object({
  tokenUrl: address,
  clientId: text,
  clientSecret: text,
  scope: text.optional(),
  audience: text.optional(),
});

const auth = object({
  bearer: text.transform((token) => ({ kind: "bearer" as const, token })).describe("A template for the token."),
  basic: basic.transform((fields) => ({ kind: "basic" as const, ...fields })).describe("HTTP basic authentication."),
  oauth2: oauth2.transform((fields) => ({ kind: "oauth2" as const, ...fields })).describe("Client credentials."),
  module: moduleReference.describe("`./auth.mjs#name`, which returns the headers to add."),
})
  .partial()
  .transform((options, context) => soleValue<ServiceAuth>(options, context, "bearer, basic, oauth2, module"));

export const serviceSchema = object({
  id: text.describe("Its unique name."),
  aka: aka.optional(),
  url: url.describe("A template for the base of every `path`, or for a PostgreSQL database's URL."),
  headers: headers.describe("Header templates, sent with every call.").optional(),
  auth: auth.describe("Credentials. They are fetched when a call is made, and are never facts.").optional(),
});
