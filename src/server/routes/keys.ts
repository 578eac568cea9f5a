import { z } from "zod";
import { name, names } from "../../operations/fields.js";
import { createKey, listKeys, revokeKey } from "../../store/api-keys.js";
import { forbidden } from "../http/errors.js";
import { route } from "../http/route.js";

const keyFields = {
  id: z.string(),
  tenant: z.string(),
  user: z.string(),
  roles: z.array(z.string()),
  agent: z.boolean(),
  delegate: z.boolean(),
  name: z.string().optional(),
  createdAt: z.iso.datetime(),
  revokedAt: z.iso.datetime().optional(),
};
const keySchema = z.looseObject(keyFields).meta({ id: "ApiKey" });

const create = route({
  operationId: "createKey",
  method: "post",
  path: "/v1/keys",
  summary: "Make a key in your own tenant",
  description: "The answer holds the key, once. No agent or delegate can make one.",
  access: "admin",
  body: z.strictObject({
    user: name,
    roles: names.default([]),
    agent: z.boolean().default(false),
    delegate: z.boolean().default(false),
    name: name.optional(),
  }),
  status: 201,
  answer: z.looseObject({ key: z.string(), ...keyFields }),
  handle({ service, caller, body }) {
    // Either could make itself a key that is free of its own limits.
    if (caller.agent || caller.delegate) throw forbidden("An agent or a delegate cannot make keys.");
    return createKey(service.store, { ...body, tenant: caller.tenant, createdBy: caller.user });
  },
});

const list = route({
  operationId: "listKeys",
  method: "get",
  path: "/v1/keys",
  summary: "List the tenant's keys, without their secrets",
  access: "admin",
  openToAgents: true,
  answer: z.looseObject({ keys: z.array(keySchema) }),
  handle: async ({ service, caller }) => ({ keys: await listKeys(service.store, caller.tenant) }),
});

const revoke = route({
  operationId: "revokeKey",
  method: "delete",
  path: "/v1/keys/{id}",
  summary: "Revoke a key",
  description: "Its waiting runs write nothing, and its approvals of writes not yet sent are void.",
  access: "admin",
  openToAgents: true,
  answer: keySchema,
  refusals: [404],
  async handle({ service, caller, id }) {
    const revoked = await revokeKey(service.store, caller.tenant, id);
    service.authenticator.keys.forget();
    return revoked;
  },
});

export const keyRoutes = [create, list, revoke];
