import type { Capability } from "../../model/capability.js";
import type { ValueRef } from "../../model/events.js";
import { newFacts } from "../../model/facts.js";
import { fillIn, NOT_KNOWN } from "../../policy/fill-in.js";
import { viewStep } from "../../policy/step.js";
import { compileTemplate } from "../../policy/template.js";
import { outerNames } from "../../policy/write-meaning.js";
import { leavesOf, repeatsAny, SHORTEST_PART } from "../../runs/withholding/holds-secret.js";
import type { Shown } from "../../runtime/confirmation/listing.js";
import { MASKED } from "../../runtime/view/values.js";
import type { RecordedDecision } from "./recorded.js";
import { type RunSecrets, sensitiveRefs } from "./secrets.js";

/** Takes the sensitive values out of what one decision shows. */
export class Masking {
  /** Whether a text of its run could quote a sensitive value in some form. */
  readonly isSuspect: boolean;
  readonly #recorded: RecordedDecision;
  readonly #secrets: RunSecrets | undefined;
  readonly #capabilities: readonly Capability[];
  /** The inputs that its approver was not shown. */
  readonly #masked = new Set<string>();
  readonly #values: readonly unknown[];
  /** Its run's sensitive values are not all known, so anything is taken to repeat one. */
  readonly #isBlind: boolean;

  constructor(recorded: RecordedDecision, shown: Shown | undefined, secrets: RunSecrets | undefined) {
    const { run, row, grounds } = recorded;
    this.#recorded = recorded;
    this.#secrets = secrets;
    this.#capabilities = secrets?.catalogs.flatMap((catalog) => catalog.capabilities.get(row.capability) ?? []) ?? [];
    const refs = new Set<ValueRef>(secrets && [...(secrets.refs ?? []), ...sensitiveRefs(grounds.facts, secrets)]);
    for (const [name, entry] of shown?.input ?? []) {
      if (!("masked" in entry)) continue;
      this.#masked.add(name);
      refs.add(entry.masked);
    }
    this.#values = [...refs].map((ref) => run.value(ref));
    this.#isBlind = secrets !== undefined && secrets.refs === undefined;
    this.isSuspect = refs.size > 0 || this.#isBlind;
  }

  input(name: string, value: unknown): unknown {
    return this.#hides(name) || this.repeats(value) ? MASKED : value;
  }

  repeats(value: unknown): boolean {
    return this.#isBlind || (this.#values.length > 0 && repeatsAny(value, this.#values));
  }

  summary(text: string): string {
    return this.text(this.#rewritten(({ summary }) => summary) ?? text);
  }

  denial(text: string): string {
    const { code, rules } = this.#recorded.grounds;
    const messageOf = ({ guards }: Capability) => guards.find((guard) => rules.includes(guard.id))?.message;
    return this.text((code === "CONSTRAINT_VIOLATED" ? this.#rewritten(messageOf) : undefined) ?? text);
  }

  text(text: string): string {
    if (!this.repeats(text)) return text;
    const quoted = leavesOf(this.#values, false).filter((part) => part.length >= SHORTEST_PART && text.includes(part));
    const pieces = quoted
      .sort((a, b) => b.length - a.length)
      .reduce((rest, part) => rest.flatMap((piece) => piece.split(part)), [text]);
    return this.repeats(pieces.join("\0")) ? MASKED : pieces.join(MASKED);
  }

  #hides(name: string): boolean {
    const names = [name, ...this.#capabilities.flatMap((capability) => outerNames(capability, name))];
    return this.#masked.has(name) || names.some((each) => this.#secrets?.hides(each));
  }

  /** A template may change a value past recognising, so one that reads a sensitive fact is filled in again without it. */
  #rewritten(templateOf: (capability: Capability) => string | undefined): string | undefined {
    const { run, row, grounds } = this.#recorded;
    const readsHidden = ({ facts }: { facts: readonly string[] }): boolean => facts.some((name) => this.#hides(name));
    const capability = this.#capabilities.find((each) => readsHidden(compileTemplate(templateOf(each) ?? "")));
    if (capability === undefined) return undefined;

    const facts = newFacts();
    for (const [name, ref] of grounds.facts) if (ref !== undefined) facts[name] = run.value(ref);
    const { scope } = viewStep({ capability, facts, principal: run.created.principal, now: row.at });
    const unknown = row.decision === "DENIED" ? NOT_KNOWN : undefined;
    return fillIn(templateOf(capability) ?? "", scope, (part) => (readsHidden(part) ? MASKED : undefined), unknown);
  }
}
