import type { Scope } from "../../policy/expression.js";
import { judgeCondition } from "../../policy/step.js";
import type { Case } from "./reading.js";
import type { Reply, Setting } from "./schema.js";

/** The case cannot go on. The message says what to change in it. */
export class CaseProblem extends Error {}

/** A name under which a case may answer a call, and what a `when` under that name reads. */
export type Address = readonly [id: string, scope: () => Scope];

/** What one case's handlers answer. */
export class Script {
  /** The case's own replies by id, and then those of the defaults. */
  readonly #layers: readonly ReadonlyMap<string, readonly Reply[]>[];
  readonly #uses = new Map<Reply, number>();

  constructor({ layers }: Case) {
    this.#layers = layers.map(({ value }) => repliesOf(value));
  }

  mentions(addresses: readonly Address[]): boolean {
    return this.#layers.some((layer) => addresses.some(([id]) => layer.has(id)));
  }

  /** The first reply that fits the call and is not used up. */
  take(addresses: readonly Address[]): Reply | undefined {
    for (const layer of this.#layers) {
      for (const address of addresses) {
        const reply = layer.get(address[0])?.find((each) => this.#fits(each, address));
        if (reply === undefined) continue;
        this.#uses.set(reply, (this.#uses.get(reply) ?? 0) + 1);
        return reply;
      }
    }
    return undefined;
  }

  /** The ids for which the case itself gives a failure that no call met. */
  unusedFailures(): string[] {
    const isUnused = (reply: Reply): boolean => reply.failure !== undefined && !this.#uses.has(reply);
    return [...(this.#layers[0] ?? [])].flatMap(([id, replies]) => (replies.some(isUnused) ? id : []));
  }

  #fits(reply: Reply, [id, scope]: Address): boolean {
    if ((this.#uses.get(reply) ?? 0) >= (reply.times ?? Number.POSITIVE_INFINITY)) return false;
    if (reply.when === undefined) return true;
    const judged = judgeCondition(reply.when, scope());
    if (judged.truth !== "unknown") return judged.truth === "true";
    throw new CaseProblem(`A reply of "${id}" has \`when: ${reply.when}\`, which cannot be decided: ${judged.reason}`);
  }
}

function repliesOf({ replies = {}, failures = {}, results = {} }: Setting): Map<string, Reply[]> {
  const byId = new Map(Object.entries(replies));
  const add = (id: string, reply: Reply): unknown => byId.set(id, [...(byId.get(id) ?? []), reply]);
  for (const [id, failure] of Object.entries(failures)) add(id, { failure });
  for (const [id, result] of Object.entries(results)) add(id, { result });
  return byId;
}
