import type { Call } from "../model/call.js";
import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import { newFacts } from "../model/facts.js";
import type { Failure, HttpReply, Usage } from "../model/failure.js";
import type { Prepared } from "../model/receipt.js";
import type { Scope } from "../policy/expression.js";
import { CallError, unsent } from "./call-error.js";
import { type Env, tenantEnv } from "./environment.js";
import { proxyCredentials } from "./http/proxy.js";
import { createScrubber, type Scrubber } from "./scrub.js";

/** Resolves once the receipt is on disk, or to the reason why the write must not take effect. */
export type RecordReceipt = (prepared: Prepared) => Promise<Failure | undefined>;

/** One try at one call: what a handler works from, and how far it has got. Whatever costs time is made on first use. */
export class Attempt {
  /** Whether anything may have reached the other side. It decides the delivery of a time-out. */
  sent = false;
  /** Whether an error from here on was thrown by a user's function. */
  inUserCode = false;
  response: HttpReply | undefined;
  /** Whether the reply says that its list goes on, past what was read. */
  hasMore = false;
  usage: Usage | undefined;

  #queuedMs = 0;
  #queuedSince: number | undefined;
  #stopReason: Error | undefined;
  #controller: AbortController | undefined;
  #env: Env | undefined;
  #envNames: Set<string> | undefined;
  #credentials: Set<string> | undefined;

  constructor(
    readonly call: Call,
    readonly capability: Capability,
    private readonly catalog: Catalog,
    readonly processEnv: Env,
    private readonly recordReceipt?: RecordReceipt,
  ) {}

  get signal(): AbortSignal {
    if (this.#controller === undefined) {
      this.#controller = new AbortController();
      if (this.#stopReason !== undefined) this.#controller.abort(this.#stopReason);
    }
    return this.#controller.signal;
  }

  /** The time spent behind other calls for a connection, which the time-out leaves out. */
  get queuedMs(): number {
    return this.#queuedMs + (this.#queuedSince === undefined ? 0 : performance.now() - this.#queuedSince);
  }

  whileQueued<Value>(turn: Promise<Value>): Promise<Value> {
    this.#queuedSince = performance.now();
    return turn.finally(() => {
      this.#queuedMs = this.queuedMs;
      this.#queuedSince = undefined;
    });
  }

  get env(): Env {
    this.#env ??= tenantEnv(this.catalog, this.processEnv, this.call.principal);
    return this.#env;
  }

  /** The handler's input, or in a batch the list of them. */
  get input(): unknown {
    const { mode, items, element } = this.call;
    if (element !== undefined) return { ...items[0]?.input, ...element };
    return mode === "batch" ? items.map((item) => item.input) : items[0]?.input;
  }

  /** What expressions read. It has no `env`, so that no result can carry one of its values. */
  scope(): Scope {
    const { mode, items, principal } = this.call;
    const scope: Scope = { facts: items[0]?.facts ?? newFacts(), principal, now: this.call.now ?? Date.now() };
    if (mode !== "batch") return Object.assign(scope, this.call.element);
    return { ...scope, inputs: this.input, keys: items.map((item) => item.idempotencyKey) };
  }

  /** For a handler that gives receipts: its write may take effect once this has resolved. */
  async prepare(prepared: Prepared): Promise<void> {
    if (this.recordReceipt === undefined) throw unsent("There is no journal for the write's receipt", "SYSTEM_ERROR");
    const objection = await this.recordReceipt(prepared);
    if (objection !== undefined) throw new CallError(objection);
  }

  /** Call just before anything leaves. An attempt already reported as unsent must stay so. */
  markSent(): void {
    if (this.#stopReason !== undefined) throw unsent("The call had already ended", "SYSTEM_ERROR");
    this.sent = true;
  }

  stop(reason: Error): void {
    this.#stopReason ??= reason;
    this.#controller?.abort(reason);
  }

  noteEnvNames(names: readonly string[]): void {
    this.#envNames ??= new Set();
    for (const name of names) this.#envNames.add(name);
  }

  noteCredential(value: string): void {
    this.#credentials ??= new Set();
    if (value !== "") this.#credentials.add(value);
  }

  get credentials(): ReadonlySet<string> {
    return this.#credentials ?? new Set();
  }

  scrubber(): Scrubber {
    const ownNames = Object.keys(this.catalog.tenants.get(this.call.principal.tenant)?.env ?? {});
    return createScrubber(this.env, new Set([...ownNames, ...(this.#envNames ?? [])]), [
      ...this.credentials,
      ...proxyCredentials(),
    ]);
  }
}
