import { append } from "../../model/multimap.js";
import type { Candidate } from "../allow/candidate.js";
import type { Pace } from "../pace.js";

/** Which operator stands for which candidate. */
export class Roles {
  /** By operator: the allowed candidates, and then the verifiers that are none of them. */
  readonly candidates: Candidate[];
  /** By operator of a write. */
  readonly verifiers = new Map<number, number>();
  readonly #byId = new Map<string, number[]>();

  constructor(allowed: readonly Candidate[], pace: Pace) {
    this.candidates = [...allowed];
    allowed.forEach(({ id }, operator) => {
      pace();
      append(this.#byId, id, operator);
    });
    allowed.forEach(({ verifier }, write) => {
      if (verifier !== undefined) this.verifiers.set(write, this.#operatorFor(verifier));
    });
  }

  operatorsOf(capabilityId: string): readonly number[] {
    return this.#byId.get(capabilityId) ?? [];
  }

  /**
   * The operators that meet a `mandatory` capability. One that only checks what a write did would fail if it ran
   * first, as mandatory reads do, so it is met by a write that brings it along.
   */
  groupFor(capabilityId: string): readonly number[] {
    const own = this.operatorsOf(capabilityId);
    const capability = this.candidates[own[0] ?? -1]?.capability;
    if (capability?.expect === undefined || capability.provides.length > 0) return own;
    const writes = [...this.verifiers].filter(([, verifier]) => own.includes(verifier)).map(([write]) => write);
    return writes.length > 0 ? writes : own;
  }

  #operatorFor(verifier: Candidate): number {
    const known = this.operatorsOf(verifier.id).find((operator) => this.candidates[operator]?.agent === verifier.agent);
    if (known !== undefined) return known;
    append(this.#byId, verifier.id, this.candidates.length);
    // Nothing needs its facts, or it would be a candidate in its own right.
    return this.candidates.push({ ...verifier, provides: [] }) - 1;
  }
}
