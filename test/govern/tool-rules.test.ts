import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { check } from "../../src/index.js";
import { open } from "../runs/harness.js";
import { tempProject } from "../support/cli.js";
import { getOrder, SHOP, withMore, withTools } from "./shop.js";

it("a catalog has changed when only a tool's guard has", async () => {
  const file = join(tempProject({ "rumo.json": SHOP }), "rumo.json");
  const rumo = await open(undefined, { catalog: file });
  for (const change of [{ expression: "false" }, { before: "get_invoice" }]) {
    writeFileSync(
      file,
      JSON.stringify({ ...SHOP, constraints: [{ ...SHOP.constraints[0], expression: "false", ...change }] }),
    );
    expect(await rumo.reload()).toEqual({ changed: true });
  }
});

it.each<[string, object]>([
  ["GUARD_MATCHES_NOTHING", { constraints: [{ ...SHOP.constraints[0], before: "cancel_ordr" }] }],
  ["UNKNOWN_KEY", withTools({ pay: { efect: "read" } })],
  ["UNKNOWN_CAPABILITY", withTools({ pay: { verify: "paid" } })],
  ["INVALID_TEMPLATE", withTools({ pay: { summary: "${" } })],
  ["DUPLICATE_ID", withTools({ "order.get": {} })],
  ["FACT_NOT_KNOWN", withTools({ pay: { summary: "${facts.payee}" } })],
  ["INVALID_VALUE", withTools({ pay: { refusedWhen: "true" } })],
  ["WRONG_EFFECT", withTools({ get_parcel: { effect: "write" } })],
  [
    "WRONG_EFFECT",
    withMore(
      [{ id: "sly", effect: "read", run: { tool: { name: "cancel_order" } } }],
      withTools({ cancel_order: { effect: "write" } }),
    ),
  ],
  ["UNSUPPORTED", withMore([{ id: "dry", run: () => 1, dryRun: { tool: { name: "cancel_order" } } }])],
  ["TOOL_RULES_DO_NOT_FIT", { constraints: [{ id: "own", before: "get_order", expression: "facts.order.isMine" }] }],
  [
    "TOOL_RULES_DO_NOT_FIT",
    withMore([
      { id: "open", run: () => 1, compensation: "undo" },
      { id: "undo", run: { tool: { name: "cancel_order" } } },
    ]),
  ],
  ["UNKNOWN_VARIABLE", withMore([{ id: "secret", run: getOrder("${env.ID}") }])],
  ["UNKNOWN_VARIABLE", withMore([{ id: "one", run: getOrder("${item}") }])],
  ["UNKNOWN_VARIABLE", { servers: [{ id: "shop", url: "http://${facts.host}" }] }],
])("check finds %s", async (code, changes) => {
  expect((await check(SHOP as never)).diagnostics).toEqual([]);
  const { diagnostics } = await check({ ...SHOP, ...changes } as never);
  expect(diagnostics.map((each) => each.code)).toContain(code);
});
