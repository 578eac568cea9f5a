import { describe, expect, it } from "vitest";
import { changeNamedBy } from "../../src/importers/openapi/changing-names.js";
import { serve } from "../handlers/harness.js";
import { byId, importApi, including, operation, PERMIT_ALL, send, warningsOf } from "./harness.js";

const answering = (schema: object) => ({ responses: { 200: { content: { "application/json": { schema } } } } });
const OK = { required: ["ok"], properties: { ok: { type: "boolean", enum: [true] } } };
const goals = [{ id: "g", achieve: ["op.result"] }];

describe("a success flag", () => {
  it.each([
    [OK, { ok: true }, { ok: false }],
    [OK, { ok: true }, { error: "no" }],
    [{ allOf: [{ properties: { id: {} } }, { properties: { success: { const: true } } }] }, {}, { success: false }],
    [{ properties: { status: { enum: ["error", "ok"] } } }, { status: "ok" }, { status: "error" }],
    [{ oneOf: [OK, { properties: { ok: { const: false } } }] }, { ok: true }, { ok: false }],
    [{ properties: { ok: { type: "boolean" } } }, { ok: true }, { ok: false }],
  ])("in %j lets %j complete a write, and leaves %j in doubt", async (schema, good, bad) => {
    const imported = await operation("/say", "post", answering(schema));
    const replies = [good, bad];
    const server = await serve(() => ({ json: replies.shift() }));
    const rumo = await including(imported, { goals, policies: PERMIT_ALL }, { SHOP_URL: server.url });
    expect((await rumo.run("g")).status).toBe("COMPLETED");
    expect((await rumo.run("g")).status).toBe("REQUIRES_REVIEW");
    expect(server.requests).toHaveLength(2);
  });

  it.each([
    ["post", { properties: { id: {}, success: { type: "boolean" } } }],
    ["post", { properties: { status: { enum: ["success", "pending", "failed"] } } }],
    ["post", { properties: { active: { const: true } } }],
    ["get", { properties: { ok: { type: "boolean" } } }],
  ])("is not a record's own field: %s %j", async (method, schema) => {
    expect(byId(await operation("/things", method, answering(schema)), "op").expect).toBeUndefined();
  });

  it("of a check settles no doubt", async () => {
    const item = { post: { operationId: "op", ...answering(OK) }, get: { operationId: "look", ...answering(OK) } };
    const server = await serve(({ method }) => ({ json: { ok: method === "GET" } }));
    const own = { goals, policies: PERMIT_ALL, capabilities: [{ patch: "op", verify: "look" }] };
    const rumo = await including(await importApi({ paths: { "/say": item } }), own, { SHOP_URL: server.url });
    expect((await rumo.run("g")).status).toBe("REQUIRES_REVIEW");
    expect(server.requests.map(({ method }) => method)).toEqual(["POST", "GET"]);
  });
});

describe("a GET", () => {
  it.each([
    ["deleteUser", "/users/{id}", "delete"],
    ["auth_revoke", "/auth.revoke", "revoke"],
    ["userLogOut", "/session", "logout"],
    ["getLogout", "/logout", "logout"],
    ["resetUsingGET_1", "/counters", "reset"],
    ["clearHistory", "/history", "clear"],
    ["startJob", "/jobs/{id}/start", "start"],
    ["mail", "/mail/send.json", "send"],
    [undefined, "/orders/{id}:cancel", "cancel"],
    [undefined, "/delete/{id}", "delete"],
    ["apps_uninstall", "/apps.uninstall", "uninstall"],
    ["views_publish", "/views.publish", "publish"],
    ["files_remote_share", "/files.remote.share", "share"],
    ["getUserDelete", "/users/{id}/delete", "delete"],
    ["placeOrder", "/orders/place", "place"],
    ["markAsRead", "/messages/{id}/read", "mark"],
    ["getLastUpdate", "/changes/latest-update", undefined],
    ["GET_RunInstances", "/#Action=RunInstances", "run"],
    ["GET_AllocateAddress", "/?Action=AllocateAddress", "allocate"],
    ["GET_DescribeImages", "/#Action=DescribeImages", undefined],
    ["GET_BatchGetItems", "/#Action=BatchGetItems", undefined],
    ["users_conversations", "/users.conversations", undefined],
    ["jobs_runHistory", "/jobs.runHistory", undefined],
    ["openIssues", "/issues/open", undefined],
    ["getDeletedItems", "/deleted", undefined],
    ["listRuns", "/runs", undefined],
    ["getSendQuota", "/send-quota", undefined],
    [undefined, "/send-quota", undefined],
    [undefined, "/add-ons", undefined],
    ["getCancelPolicy", "/cancel", undefined],
    ["refund_by_number", "/refunds/{number}", undefined],
    ["repoGetArchive", "/archive/{name}", undefined],
    ["settings", "/settings", undefined],
  ])("named %s at %s changes by %s", (id, path, word) => {
    expect(changeNamedBy(id, path)).toBe(word);
  });

  it("that changes something is a write with a warning, and is still sent as a GET", async () => {
    const imported = await operation("/logout", "get", {});
    expect(byId(imported, "op").effect).toBe("write");
    expect(warningsOf(imported)).toContain("GET_AS_WRITE op");
    expect(await send(imported, {})).toMatchObject({ method: "GET", url: "/v1/logout" });
  });

  it("whose action is only after a # has no handler, since that is never sent", async () => {
    expect(warningsOf(await operation("/#Action=RunTask", "get", {}))).toContain("NOT_RUNNABLE op");
    const parameters = [{ name: "Action", in: "query", required: true }];
    const declared = await operation("/#Action=RunTask", "get", { parameters });
    expect((await send(declared, { "op.Action": "RunTask" })).url).toBe("/v1/?Action=RunTask");
  });
});
