import { isDeepStrictEqual } from "node:util";
import type { ListedWrite } from "../../model/events.js";
import { isRecord } from "../../model/facts.js";
import type { RiskLevel } from "../../model/risk.js";
import type { TotalUse } from "../../model/total.js";
import { compileExpression } from "../../policy/expression.js";
import { textOf } from "../../policy/template.js";
import { eachBySlice, type Sliced } from "../items/slices.js";
import type { Session } from "../session.js";
import type { ConfirmationState } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import { fieldOf } from "../steps/blends.js";
import { viewOf, withValues } from "../steps/gather.js";
import type { Allowed } from "../steps/judge.js";
import { approversOfChangedUndo } from "./changed-undo.js";
import type { Shown, ShownInput } from "./listing.js";
import { valueIn } from "./meaning.js";
import { isSensitive } from "./sensitive.js";

const MOST_CHANGES = 50;
const LONGEST_VALUE = 120;
const LONGEST_SUMMARY = 1000;

/** The first of some sentences, and how many there are. */
class Sentences {
  readonly first: string[] = [];
  count = 0;

  add(sentences: readonly string[], count = sentences.length): void {
    this.first.push(...sentences.slice(0, MOST_CHANGES - this.first.length));
    this.count += count;
  }
}

/** How a confirmation in the making differs from what was shown before. */
export class Changes {
  private readonly previous: ConfirmationState | undefined;
  /** The unsent writes of the one before, until they are listed again. */
  private readonly before = new Map<string, ListedWrite>();
  /** The one before did not simply run its course. */
  private replacesAny = false;
  private readonly ofUndoing = new Sentences();
  private readonly ofWrites = new Sentences();

  constructor(private readonly session: Session) {
    this.previous = session.state.latestConfirmation;
  }

  *recallEarlier(): Sliced {
    const { previous } = this;
    if (previous === undefined) return;
    yield* eachBySlice(previous.request.writes, (write, index) => {
      const { holds, track } = previous.steps[index] as Step;
      if (!holds && track.outcome === undefined) this.before.set(write.stepId, write);
    });
    this.replacesAny = this.before.size > 0;
  }

  add(allowed: readonly Allowed[], writes: readonly ListedWrite[]): void {
    const { session, previous, before } = this;
    this.ofUndoing.add(allowed.flatMap((write) => undoChanges(session, write)));
    if (previous === undefined) return;
    writes.forEach((listed, index) => {
      const write = allowed[index] as Allowed;
      const earlier = before.get(listed.stepId) ?? write.step.approval?.write;
      before.delete(listed.stepId);
      this.replacesAny ||= earlier !== undefined;
      if (earlier === undefined) this.ofWrites.add([`${nameOf(session, listed)} is new.`]);
      else this.ofWrites.add(writeChanges(session, write, earlier, listed, previous.request.confirmations));
    });
  }

  /** In plain words. */
  describe(confirmations: readonly string[], risk: RiskLevel): string[] {
    const all = this.ofUndoing;
    if (this.previous !== undefined && this.replacesAny) this.describeList(all, this.previous, confirmations, risk);
    return all.count > MOST_CHANGES ? [...all.first, `And ${all.count - MOST_CHANGES} more changes.`] : all.first;
  }

  private describeList(
    all: Sentences,
    { voidReason, grant, request }: ConfirmationState,
    confirmations: readonly string[],
    risk: RiskLevel,
  ): void {
    if (voidReason !== undefined) all.add([voidReason]);
    else if (grant !== undefined) all.add([`The grant ${grant.id} no longer covers this.`]);
    all.add(this.ofWrites.first, this.ofWrites.count);
    const gone = [...this.before.values()].slice(0, MOST_CHANGES);
    all.add(
      gone.map((write) => `${nameOf(this.session, write)} is no longer among the writes.`),
      this.before.size,
    );
    if (request.risk !== risk) all.add([`The risk was ${request.risk}, and is ${risk}.`]);
    for (const role of confirmations) {
      if (role !== "" && !request.confirmations.includes(role)) all.add([`It now needs the role "${role}" too.`]);
    }
  }
}

function undoChanges(session: Session, { step }: Allowed): string[] {
  if (approversOfChangedUndo(session, step) === undefined) return [];
  return [`The compensation of ${step.compensates?.capabilityId} has changed since that write was sent.`];
}

function shownOf(session: Session, write: ListedWrite): Shown {
  return session.vault.get(write.shown) as Shown;
}

function nameOf(session: Session, write: ListedWrite): string {
  const { resources } = shownOf(session, write);
  return resources.length === 0 ? write.capabilityId : `${write.capabilityId} on ${resources.join(", ")}`;
}

type Difference = [what: string, was: string, is: string];

/** `asked` are the roles of the confirmation before. One that is new to it is told once, not for each write. */
function writeChanges(
  session: Session,
  write: Allowed,
  earlier: ListedWrite,
  listed: ListedWrite,
  asked: readonly string[],
): string[] {
  const differences = [
    ...(earlier.shown === listed.shown ? [] : shownDifferences(session, write, earlier, listed)),
    ...claimDifferences(session, write, earlier),
  ];
  const roles = listed.confirmations.filter((role) => role !== "" && !earlier.confirmations.includes(role));
  const { item } = write.step.track;
  const name = item === undefined ? listed.capabilityId : `${listed.capabilityId} (item ${item})`;
  return [
    ...differences.map(([what, before, after]) => `${name}: ${what} was ${before}, and is ${after}.`),
    ...roles.flatMap((role) => (asked.includes(role) ? `${name}: it now needs the role "${role}".` : [])),
  ];
}

function shownDifferences(session: Session, write: Allowed, earlier: ListedWrite, listed: ListedWrite): Difference[] {
  const [was, is] = [shownOf(session, earlier), shownOf(session, listed)];
  return [
    ...differencesIn("the summary", was.summary, is.summary, (text) => `"${describe(text, LONGEST_SUMMARY)}"`),
    ...differencesIn("the resource", was.resources.join(", "), is.resources.join(", ")),
    ...contextDifferences(session, write, earlier),
    ...inputDifferences(session, new Map(was.input), new Map(is.input)),
  ];
}

function claimDifferences({ vault }: Session, { totals = [] }: Allowed, earlier: ListedWrite): Difference[] {
  const before = earlier.totals === undefined ? [] : (vault.get(earlier.totals) as TotalUse[]);
  return totals.flatMap((is) => {
    const was = before.find(({ id }) => id === is.id);
    if (was === undefined) return [];
    const compare = was.sensitive || is.sensitive ? maskedDifference : differencesIn;
    return (["by", "adds"] as const).flatMap((key) => compare(`totals.${is.id}.${key}`, was[key], is[key]));
  });
}

function contextDifferences(session: Session, write: Allowed, earlier: ListedWrite): Difference[] {
  const { capability, gathered, view } = write;
  const then = viewOf(session, capability, withValues(session, gathered, earlier.facts));
  return Object.entries(capability.context).flatMap(([key, source]) => {
    const expression = compileExpression(source);
    const [was, is] = [valueIn(then, expression), valueIn(view, expression)];
    const masked = expression.facts.some((name) => isSensitive(session, write, name));
    return masked ? maskedDifference(`context.${key}`, was, is) : differencesIn(`context.${key}`, was, is);
  });
}

type Inputs = ReadonlyMap<string, ShownInput>;

function inputDifferences(session: Session, before: Inputs, after: Inputs): Difference[] {
  const valueOfInput = (input: ShownInput | undefined): unknown => {
    if (input === undefined) return undefined;
    if ("$step" in input) return `to come from step ${input.$step}`;
    return "ref" in input ? session.vault.get(input.ref) : "a sensitive value";
  };
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [was, is] = [before.get(name), after.get(name)];
    if (was !== undefined && is !== undefined && ("masked" in was || "masked" in is)) {
      return maskedDifference(name, was, is);
    }
    return differencesIn(name, valueOfInput(was), valueOfInput(is));
  });
}

function maskedDifference(what: string, was: unknown, is: unknown): Difference[] {
  return isDeepStrictEqual(was, is) ? [] : [[what, "a sensitive value", "another"]];
}

/** Records and lists are compared field by field, so that a change deep in a long one is not cut off. */
function differencesIn(
  what: string,
  was: unknown,
  is: unknown,
  show: (value: unknown) => string = describe,
): Difference[] {
  if (isDeepStrictEqual(was, is)) return [];
  const isLongList = (value: unknown): value is unknown[] => Array.isArray(value) && describe(value).endsWith("…");
  const areAlike = (isRecord(was) && isRecord(is)) || (isLongList(was) && isLongList(is));
  const fields = areAlike ? new Set([...Object.keys(was), ...Object.keys(is)]) : [];
  const within = [...fields].flatMap((key) => differencesIn(`${what}.${key}`, fieldOf(was, key), fieldOf(is, key)));
  return within.length > 0 ? within : [[what, show(was), show(is)]];
}

function describe(value: unknown, longest = LONGEST_VALUE): string {
  const text = value === undefined ? "absent" : textOf(value);
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}
