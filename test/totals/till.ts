import type { RumoOptions } from "../../src/index.js";
import { open } from "../runs/harness.js";

export const DAY = 86_400_000;
export const ADMIN = { user: "ada", roles: ["admin"] };
export const TREASURY = { user: "teo", roles: ["treasury"] };
export const PERMIT = "permit (principal, action, resource);";
export const PAID = { id: "paid", of: ["pay"], sum: "facts.input.cents", by: "facts.input.to", withinMs: DAY };

export const capAt = (most: number) =>
  `${PERMIT} @id("cap") forbid (principal, action == Action::"pay", resource) when { context.totals.paid > ${most} };`;
export const askAbove = (most: number) =>
  `${PERMIT} @id("large") @confirm("treasury")
   permit (principal, action == Action::"pay", resource) when { context.totals.paid > ${most} };`;
export const policy = (text: string) => ({ policies: [{ text }] });

/** A governed function that pays, under a daily cap of 10,000 for each payee. Each call is in a scope of its own. */
export async function till(changes: object = {}, options: RumoOptions = {}) {
  const rumo = await open({ tools: { pay: {} }, totals: [PAID], ...policy(capAt(10_000)), ...changes }, options);
  const paid: unknown[] = [];
  const world = { pays: async (_: { cents: unknown }): Promise<unknown> => undefined };
  const governed = rumo.governFunction("pay", async (input: { cents: unknown }) => {
    await world.pays(input);
    paid.push(input.cents);
    return "paid";
  });
  const pay = (cents: unknown, to: unknown = "rui", caller: object = {}) =>
    governed({ cents, to } as never, { user: "ana", scope: crypto.randomUUID(), ...caller }) as Promise<never>;
  const used = async () => (await rumo.totals()).totals[0].uses.map(({ used }) => used);
  return { rumo, pay, paid, world, used };
}
