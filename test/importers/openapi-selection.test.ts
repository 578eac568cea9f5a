import { describe, expect, it } from "vitest";
import { byId, importApi, including, warningsOf } from "./harness.js";

const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
const API = {
  components: { securitySchemes: { admin: { type: "http", scheme: "bearer" } } },
  paths: {
    "/orders/{id}": { parameters: [id], get: { operationId: "get order", tags: ["orders"] } },
    "/order/{id}": { parameters: [id], get: { operationId: "oldOrder", tags: ["old"] } },
    "/users/{name}": { delete: { operationId: "dropUser", tags: ["users"], security: [{ admin: [] }] } },
  },
};
const idsOf = async (options: object) => (await importApi(API, options)).catalog.capabilities.map((each) => each.id);

describe("importing some operations", () => {
  it("keeps their names, and only the facts, services, variables and warnings that concern them", async () => {
    const whole = await importApi(API);
    const part = await importApi(API, { only: ["get_order"] });
    const capability = byId(whole, "get_order");
    expect(part.catalog.capabilities).toEqual([capability]);
    expect(part.catalog.facts.map((fact) => fact.id)).toEqual([capability.requires, capability.provides].flat());
    expect(part.catalog.services?.map((service) => service.id)).toEqual(["shop"]);
    expect(part.environment.map(({ name }) => name)).toEqual(["SHOP_URL"]);
    expect(warningsOf(whole)).toContain("dropUser");
    expect(part.warnings).toEqual([]);
    await including(part, {});
  });

  it("matches ids, operationIds, paths and tags, and adds the filters up", async () => {
    expect(await idsOf({ only: ["*rder"] })).toEqual(["get_order", "oldOrder"]);
    expect(await idsOf({ only: ["get order"], prefix: "a" })).toEqual(["a.get_order"]);
    expect(await idsOf({ only: ["DELETE /users/*"], tags: ["old"] })).toEqual(["oldOrder", "dropUser"]);
  });

  it("refuses a filter that matches nothing, even beside one that does", async () => {
    await expect(idsOf({ only: ["oldOrder", "dropUsr"] })).rejects.toThrow('Did you mean "dropUser"?');
    await expect(idsOf({ tags: ["user"] })).rejects.toThrow('No operation has the tag "user". Did you mean "users"?');
  });
});
