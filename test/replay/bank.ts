import type { ToolSettings } from "../../src/calls/tool-settings.js";
import {
  type CatalogDefinition,
  isToolNotice,
  Refused,
  type Rumo,
  type RumoOptions,
  type Run,
} from "../../src/index.js";
import type { ReplayOptions } from "../../src/oversight/replay/operations.js";
import { open } from "../runs/harness.js";

export const HOUR = 3_600_000;
export const PERMIT = '@id("all") permit (principal, action, resource);';
export const PAYMENTS = 'action in [Action::"pay", Action::"wire"]';
export const forbid = (id: string, when: string): string =>
  `@id("${id}") forbid (principal, ${PAYMENTS}, resource) when { ${when} };`;
export const confirm = (id: string, role: string, when = "true"): string =>
  `@id("${id}") @confirm${role && `("${role}")`} permit (principal, ${PAYMENTS}, resource) when { ${when} };`;

/** The bank refuses an amount that ends in 7. One that ends in 3 is paid, but its receipt fails, so it is undone. */
export interface Payment {
  to: string;
  cents: number;
}

export interface Rules {
  policies?: readonly string[];
  constraints?: readonly object[];
  totals?: readonly object[];
  tools?: object;
  /** Laid over the capability `pay`. */
  pay?: object;
  /** The most items that `pay` takes in one call. */
  batch?: number;
  more?: readonly object[];
}

export const SPENT = { id: "spent", of: ["pay", "wire"], sum: "facts.input.cents", withinMs: 24 * HOUR };
export const cap = (most: number, total: object = {}): Rules => ({
  totals: [{ ...SPENT, ...total }],
  policies: [forbid("cap", `context.totals.spent > ${most}`)],
});

function charge({ cents }: Payment): string {
  if (cents % 10 === 7) throw new Refused("No funds.");
  return "paid";
}

function sendReceipt({ input }: { input: Payment }): string {
  if (input.cents % 10 === 3) throw new Refused("No address.");
  return "sent";
}

/** `pay` is a capability and `wire` a governed tool. Both read a payment as `facts.input`. */
export function bankCatalog({
  policies = [],
  constraints,
  totals,
  tools,
  pay,
  batch,
  more = [],
}: Rules = {}): CatalogDefinition {
  const payAll = (inputs: { input: Payment }[]): object[] =>
    inputs.map(({ input }) => (input.cents % 10 === 7 ? { error: "No funds." } : { ok: true }));
  const lookUp = ({ input }: { input: Payment }): object => ({ name: input.to, blocked: input.to === "eve" });
  return {
    capabilities: [
      { id: "payee.get", effect: "read", requires: ["input"], provides: ["payee"], run: lookUp },
      { id: "score.get", effect: "read", requires: ["input"], provides: ["score"], run: () => 5 },
      {
        id: "pay",
        effect: "compensatable",
        requires: ["input"],
        provides: ["paid"],
        context: { input: "facts.input" },
        compensation: "unpay",
        run: ({ input }: { input: Payment }) => charge(input),
        batch: batch && { maxSize: batch, run: payAll },
        ...pay,
      },
      { id: "unpay", effect: "write", requires: ["input"], run: () => "undone" },
      { id: "receipt", effect: "write", requires: ["input", "paid"], provides: ["receipted"], run: sendReceipt },
      ...more,
    ],
    goals: [
      { id: "pay", inputs: ["input"], achieve: ["paid"] },
      { id: "checkedPay", inputs: ["input"], achieve: ["payee", "paid", "receipted"] },
      { id: "payAll", inputs: ["list"], each: { in: "list", with: { input: "item" }, goal: "pay" } },
    ],
    tools: { wire: {}, ...tools },
    constraints,
    totals,
    policies: [{ text: [PERMIT, ...policies].join("\n") }],
  } as CatalogDefinition;
}

export class Bank {
  constructor(
    readonly rumo: Rumo,
    readonly settings: ToolSettings = {},
  ) {}

  static async open(rules: Rules = {}, options: RumoOptions = {}, settings?: ToolSettings): Promise<Bank> {
    return new Bank(await open(bankCatalog(rules), options), settings);
  }

  /** Resolves to its run if it waits. */
  async wire(cents: number, to = "bob", who: object = {}): Promise<Run | undefined> {
    const wire = this.rumo.governFunction("wire", charge, { repeatable: true, ...this.settings });
    const answer = await wire({ to, cents }, { user: "ana", ...who }).catch((error: unknown) => {
      if (!(error instanceof Refused)) throw error;
    });
    return isToolNotice(answer) && answer.fingerprint ? this.rumo.show(answer.runId ?? "") : undefined;
  }

  pay(cents: number, to = "bob", goal = "pay"): Promise<Run> {
    return this.rumo.run(goal, { user: "ana", input: { input: { to, cents } } });
  }

  payAll(...amounts: number[]): Promise<Run> {
    const list = amounts.map((cents, line) => ({ to: "bob", cents, line }));
    return this.rumo.run("payAll", { user: "ana", input: { list } });
  }

  /** As each of the people that it needs. */
  async approve(run: Run | undefined): Promise<void> {
    const { fingerprint = "", roles = [] } = run?.confirmation ?? {};
    for (const role of roles.length > 0 ? roles : [""])
      await this.rumo.approve(run?.runId ?? "", { fingerprint, user: role || run?.user, roles: role ? [role] : [] });
  }

  replay(rules: Rules, options: ReplayOptions = {}) {
    return this.rumo.replay({ catalog: bankCatalog(rules), ...options });
  }

  /** The amount of each decision that changes, with how. */
  async changes(rules: Rules, options: ReplayOptions = {}): Promise<string[]> {
    const { changed, unknown } = await this.replay(rules, options);
    const { decisions } = await this.rumo.decisions({ limit: 1000 });
    const lines = changed.map(({ runId, was, now }) => {
      const inputs = decisions.filter((each) => each.runId === runId).map(({ input }) => input.input as Payment);
      return `${inputs[0]?.cents} ${was} ${now}`;
    });
    return unknown > 0 ? [...lines, `${unknown} unknown`] : lines;
  }
}
