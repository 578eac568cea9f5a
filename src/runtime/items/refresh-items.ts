import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../model/diagnostic.js";
import type { FactRefs } from "../../model/events.js";
import type { Each } from "../../model/goal.js";
import { compileExpression } from "../../policy/expression.js";
import type { Assessment } from "../confirmation/assess.js";
import { giveUp, refuse } from "../repair/give-up.js";
import { canReadAgain, readsBehind, restsOn } from "../repair/refresh.js";
import type { Session } from "../session.js";
import { readsFeeding } from "../state/graph.js";
import type { Source, Step } from "../state/step.js";
import type { Track } from "../state/track.js";
import { writeMarkOf } from "../state/write-marks.js";
import { gatherSources, sameRefs, withTimeSetAside } from "../steps/gather.js";
import { identityOf } from "./identity.js";
import { eachOf, type ItemInputs, itemsIn, requireWholeLists, textOfInputs } from "./list.js";
import { eachBySlice, type Sliced } from "./slices.js";

/**
 * An item that takes more than its identity from the list, such as an amount, rests on the read of that list. After a
 * wait, or another run's write of such an item's resource, the list is read again for them. It adds none. Returns whether the writes must hold on.
 */
export function* refreshItems(session: Session, going: readonly Assessment[]): Sliced<boolean> {
  const { state, traffic } = session;
  const { root } = state;
  const each = eachOf(session);
  if (each === undefined || (state.waitsOf(root) === 0 && traffic.markElsewhere === undefined)) return false;
  const resting = new Map<Track, string[]>();
  const resources: string[] = [];
  for (const { track, listed, later, skipped } of going) {
    const writes = [...listed, ...later];
    const inputs = inputsRestedOn(session, each, track, [...writes.map(({ step }) => step), ...skipped]);
    if (inputs.length === 0) continue;
    resting.set(track, inputs);
    resources.push(...writes.flatMap(({ decision }) => decision.resources ?? []));
  }
  const tracks = [...resting.keys()];
  if (tracks.length === 0) return false;

  const { position } = state;
  if (root.abandoned !== undefined) {
    for (const track of tracks) giveUp(session, track, root.abandoned.error, { continuing: false });
    return true;
  }
  if (root.unfinished > 0 || root.invalid !== undefined || root.reviews.length > 0) return true;
  const reads = readsBehind(root.outputs.flatMap(({ step }) => (step === undefined || step.isWrite ? [] : step)));
  const changedAt = traffic.changedElsewhere(resources);
  // The lock was asked about the items' older reads too. Without the marks, each wave would read the list again for those.
  const { markElsewhere = 0 } = traffic;
  const overtaken = reads.some((read) => read.checkedAtPosition <= changedAt && writeMarkOf(read) < markElsewhere);
  if (overtaken || reads.some((read) => read.checkedAfterWaits !== state.waitsOf(root))) {
    session.emit("READS_REOPENED", { stepIds: reads.map((read) => read.id), force: overtaken || undefined });
    return true;
  }
  const list = yield* listNow(session, each);
  // What moved while a long list was being matched is judged again first.
  if (state.position !== position) return true;
  for (const track of tracks) {
    if ("problem" in list) giveUp(session, track, session.error("INVALID_ITEMS", list.problem), { continuing: false });
    else follow(session, each, track, list, resting.get(track) ?? []);
  }
  return state.position !== position;
}

export function restsOnList(session: Session, write: Step): boolean {
  const each = eachOf(session);
  return each !== undefined && inputsRestedOn(session, each, write.track, [write]).length > 0;
}

/** The inputs that these writes of an item rest on, and that another reading of the list could change. */
function inputsRestedOn(session: Session, each: Each, track: Track, writes: readonly Step[]): string[] {
  if (track.item === undefined || track.isStopping) return [];
  const sources = writes.flatMap((write) => {
    const names = restsOn(session, write);
    const behind = readsBehind(readsFeeding(write, names)).flatMap((read) => read.sources);
    return [...write.sources.filter(({ name }) => names.includes(name)), ...behind];
  });
  const identity = identityOf(each, inputsOf(session, each, track)).inputs;
  const { outputs } = session.state.root;
  const isRead = (name: string): boolean => outputs.some(({ fact, step }) => fact === name && step !== undefined);
  const changeable = sources.filter(({ step, fact }) => {
    if (step !== undefined || !Object.hasOwn(each.with, fact)) return false;
    const { variables, facts } = compileExpression(each.with[fact] as string);
    return !identity.includes(fact) && [...facts, ...(variables.has("item") ? [each.in] : [])].some(isRead);
  });
  return changeable.map(({ fact }) => fact);
}

function inputsOf(session: Session, each: Each, track: Track): ItemInputs {
  return Object.keys(each.with).map((name) => {
    const ref = track.inputs.get(name)?.ref;
    return [name, ref === undefined ? undefined : session.vault.get(ref)];
  });
}

interface List {
  items: ReadonlyMap<string, ItemInputs>;
  /** Only identities that one entry has, and one item of the run: two items must never become the same. */
  byIdentity: ReadonlyMap<string, ItemInputs | undefined>;
}

type Reading = List | { problem: string };

/** Items pass the checkpoint many times, and a long list is matched once. */
const lastReading = new WeakMap<Session, { each: Each; refs: FactRefs; reading: Reading }>();

function* listNow(session: Session, each: Each): Sliced<Reading> {
  const { root, principal, itemsFrom, items: tracks = [] } = session.state;
  const current = gatherSources(session, root, root.outputs);
  const { facts, refs } = withTimeSetAside(
    session,
    { sources: root.outputs, track: root },
    current,
    itemsFrom?.facts ?? [],
  );
  const last = lastReading.get(session);
  if (last?.each === each && sameRefs(last.refs, refs)) return last.reading;

  let reading: Reading;
  try {
    requireWholeLists(current);
    const items = yield* itemsIn(session, each, { facts, principal, now: itemsFrom?.at ?? session.now });
    const owners = new Map<string | undefined, number>();
    yield* eachBySlice(tracks, (track) => {
      const { text } = identityOf(each, inputsOf(session, each, track));
      owners.set(text, (owners.get(text) ?? 0) + 1);
    });
    const byIdentity = new Map<string, ItemInputs | undefined>();
    yield* eachBySlice([...items.values()], (inputs) => {
      const { text } = identityOf(each, inputs);
      if (text !== undefined && owners.get(text) === 1) byIdentity.set(text, byIdentity.has(text) ? undefined : inputs);
    });
    reading = { items, byIdentity };
  } catch (error) {
    reading = { problem: messageOf(error) };
  }
  lastReading.set(session, { each, refs, reading });
  return reading;
}

function follow(session: Session, each: Each, track: Track, list: List, restedOn: readonly string[]): void {
  const inputs = inputsOf(session, each, track);
  if (list.items.has(textOfInputs(inputs))) return;
  const { text = "", isGuess } = identityOf(each, inputs);
  const fresh = list.byIdentity.get(text);
  const changed = fresh?.filter(([, value], index) => !isDeepStrictEqual(value, inputs[index]?.[1])) ?? [];
  const mayBeAnother =
    isGuess && changed.some(([name, value]) => typeof value === "string" && !restedOn.includes(name));
  if (fresh === undefined || mayBeAnother) {
    // Its own write may have taken it off the list, and its `else` goal is for just such an item.
    if (track.applied.length > 0 || track.refusal !== undefined) return;
    const message = `Read again, "${each.in}" no longer has this item, or has changed it past recognition.`;
    refuse(session, track, session.error("ITEM_GONE", message));
    return;
  }
  // Otherwise the write sends what was approved, and the item's record stays true to that.
  if (!changed.some(([name]) => restedOn.includes(name))) return;
  const refs = changed.map(([name, value]) => [name, session.vault.put(value)] as const);
  session.emit("ITEM_CHANGED", { item: track.item as number, inputs: refs });

  const takesChanged = ({ step, fact }: Source): boolean =>
    step === undefined && changed.some(([name]) => name === fact);
  const reads = track.steps.filter((step) => !step.isWrite && canReadAgain(step) && step.sources.some(takesChanged));
  if (reads.length > 0) session.emit("READS_REOPENED", { stepIds: reads.map((read) => read.id) });
}
