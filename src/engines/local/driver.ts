import { RumoError } from "../../model/diagnostic.js";
import type { Failure } from "../../model/failure.js";
import type { Prepared } from "../../model/receipt.js";
import type { Action } from "../../runtime/actions/action.js";
import { clearanceOf } from "../../runtime/clearance.js";
import {
  act,
  actOnPosted,
  changeAuthority,
  changeWorld,
  prepare,
  receive,
  suspend,
  tick,
  wakeAt,
} from "../../runtime/machine.js";
import { type Command, type Input, RECEIPT_NOT_RECORDED, type Ticket } from "../../runtime/protocol.js";
import { type Authority, principalsOf } from "../../runtime/reconcile.js";
import type { Session } from "../../runtime/session.js";
import { lostKeysAmong } from "../../store/api-keys.js";
import type { Answer, Append, Lease } from "../../store/store.js";
import { type CompiledCatalog, inPlaceOf } from "../compiled-catalog.js";
import { canCarryOn } from "../wrong-catalog.js";
import { Dispatcher, type Inbox } from "./dispatcher.js";
import type { Host } from "./host.js";
import { Lessons } from "./lessons.js";
import { type Letter, readMail } from "./mail.js";
import { type Place, Recorder, takenOver } from "./recorder.js";
import { isCheck, mayBeSavedLater, settlesWrite } from "./urgency.js";

/** Events that can wait share a commit with those that follow them this soon. */
const LAZY_SAVE_MS = 20;
/** A longer sleep gives the run up, so that it needs no process. */
const LONGEST_SLEEP_MS = 1000;
/** A very long list takes seconds to be taken up again, so it is kept through a sleep of this much for each item. */
const KEPT_MS_AN_ITEM = 0.6;
/** A commit that took this long may mean that the process was frozen, and has been replaced since. */
const SUSPECT_PAUSE_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Move = (now: number) => void;

function isWrite(command: Command): boolean {
  return command.type === "call" && command.call.write;
}

export interface DriverOptions {
  /** Call nothing until the run is on disk. */
  storeFirst: boolean;
  /** Give the run up at any sleep between polls, however short. */
  parkEagerly: boolean;
  /** Requests that the session has already taken in. */
  answers?: readonly Answer[];
}

/** Drives one session: it moves the machine's records to the journal and its commands to the dispatcher. */
export class Driver {
  readonly session: Session;
  readonly lease: Lease;
  /** Settles once the run has been given up: it has ended, waits, or sleeps. */
  readonly done: Promise<void>;

  private readonly host: Host;
  private readonly options: DriverOptions;
  private readonly recorder: Recorder;
  private readonly lessons: Lessons;
  private readonly dispatcher: Dispatcher;
  /** Not a closure: V8 makes one that is assigned to a field in the old generation, where it would keep the run alive. */
  private ending: { resolve(): void; reject(error: unknown): void } | undefined;

  /** Commands that wait for the events before them to be on disk. */
  private afterSave: Command[] = [];
  private onAcquitted: (() => void) | undefined;
  private onSaved: (() => void)[] = [];
  /** Handlers whose receipts are on their way to the disk. */
  private readonly awaitingReceipt = new Set<(objection: Failure) => void>();
  /** What came while the run was being given up, in case the store refuses that. */
  private lateMoves: Move[] = [];
  /** A position in the journal. */
  private lastWriteSettledAt = 0;
  private saving = false;
  private phase: "driving" | "releasing" | "stopped" = "driving";
  private saveTimer: NodeJS.Timeout | undefined;
  private saveSoon: NodeJS.Immediate | undefined;
  private wake: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(host: Host, session: Session, compiled: CompiledCatalog, place: Place, options: DriverOptions) {
    this.host = host;
    this.session = session;
    this.lease = place.lease;
    this.options = options;
    this.recorder = new Recorder(host.memory.store, session, place);
    for (const answer of options.answers ?? []) this.recorder.noteAnswer(answer);
    this.lessons = new Lessons(host.memory, session, place.tenantSecret);
    const inbox: Inbox = {
      deliver: (input) => this.deliver(input),
      fail: (error) => this.fail(error),
      recordReceipt: (ticket, prepared) => this.recordReceipt(ticket, prepared),
    };
    this.dispatcher = new Dispatcher(host, session, compiled, this.lessons, place, inbox);
    this.done = new Promise((resolve, reject) => {
      this.ending = { resolve, reject };
    });
  }

  get isDriving(): boolean {
    return this.phase === "driving";
  }

  get isStored(): boolean {
    return this.recorder.isStored;
  }

  start(): void {
    this.step(() => undefined);
  }

  /** Resolves once all that has happened so far is on disk. */
  saved(): Promise<void> {
    const saved = new Promise<void>((resolve) => this.onSaved.push(resolve));
    this.save();
    return Promise.race([saved, this.done]);
  }

  /** For a run that lost its earlier owners: resolves once its progress is on disk, or this process has let go of it. */
  acquitted(): Promise<void> {
    const acquitted = new Promise<void>((resolve) => {
      this.onAcquitted = resolve;
    });
    return Promise.race([acquitted, this.done]).catch(() => undefined);
  }

  /** Throws, having changed nothing, if the action is refused. */
  act(action: Action): void {
    if (!this.isDriving)
      throw new RumoError("conflict", "RUN_CHANGED", "The run changed course just now. Look at it again.");
    act(this.session, action, Date.now());
    this.step(() => undefined);
  }

  useCatalog(inForce: CompiledCatalog): void {
    const { compiled: own } = this.dispatcher;
    const compiled = inPlaceOf(own, inForce);
    if (compiled === own) return;
    this.step((now) => {
      // Writes in flight end under the old rules, and the run is left to a process that has its goal.
      if (compiled === undefined || !canCarryOn(this.session.state, compiled.catalog))
        return suspend(this.session, now);
      this.dispatcher.compiled = compiled;
      changeWorld(this.session, compiled, now);
    });
  }

  suspend(): void {
    this.step((now) => suspend(this.session, now));
  }

  /** Takes in what other processes have left for this run. */
  async takeMail(): Promise<void> {
    this.answerMail(await this.fetchMail());
  }

  private async fetchMail(): Promise<Letter[]> {
    const letters = (await readMail(this.host.memory.store, this.lease)).filter(
      ({ id }) => !this.recorder.hasAnswered(id),
    );
    // A signal may say that the catalog has changed. One that no longer loads leaves the one in force.
    if (letters.some(({ action }) => action.type === "signal")) await this.host.catalogs.reload().catch(() => false);
    return letters;
  }

  private answerMail(letters: readonly Letter[]): void {
    if (letters.length === 0 || !this.isDriving) return;
    this.step((now) => {
      for (const { id, action } of letters) {
        // An ending that is on its way to the store comes back from there, and the request is answered then.
        if (this.recorder.hasAnswered(id) || !this.session.retractEnding()) continue;
        this.recorder.noteAnswer({ id, refusal: actOnPosted(this.session, action, now)?.code });
      }
    });
    this.save();
  }

  /** Stops without recording anything more. A write in flight is let end, and stays in doubt. */
  fail(error: unknown): void {
    if (this.phase === "stopped") return;
    this.stopTimers();
    this.phase = "stopped";
    for (const object of this.awaitingReceipt) object(RECEIPT_NOT_RECORDED);
    Promise.resolve(this.dispatcher.stop())
      .then(() => this.host.memory.store.release(this.lease))
      .catch(() => undefined)
      .then(() => this.ending?.reject(error));
  }

  private deliver(input: Input): void {
    this.step((now) => receive(this.session, input, now));
  }

  /** The store refuses the receipt of an owner that has been replaced, so its write never takes effect. */
  private recordReceipt(ticket: Ticket, prepared: Prepared): Promise<Failure | undefined> {
    return new Promise((resolve) => {
      this.step((now) => {
        const objection = prepare(this.session, ticket, prepared, now);
        if (objection !== undefined) return resolve(objection);
        this.awaitingReceipt.add(resolve);
        this.onSaved.push(() => {
          this.awaitingReceipt.delete(resolve);
          resolve(undefined);
        });
        this.save();
      });
      if (!this.isDriving) resolve(RECEIPT_NOT_RECORDED);
    });
  }

  private step(move: Move): void {
    if (this.phase === "releasing") this.lateMoves.push(move);
    if (this.phase !== "driving") return;
    try {
      move(Date.now());
      this.pump();
    } catch (error) {
      this.fail(error);
    }
  }

  private pump(): void {
    const { session } = this;
    let urgent = false;
    for (const event of session.takeNewEvents()) {
      this.lessons.note(event);
      urgent ||= !mayBeSavedLater(session.state, event);
      if (settlesWrite(session.state, event)) this.lastWriteSettledAt = session.state.position;
    }
    for (const command of session.takeCommands()) {
      if (this.mustWaitForDisk(command)) this.afterSave.push(command);
      else this.dispatcher.dispatch(command);
    }
    if (this.afterSave.length > 0 || this.release() !== undefined) {
      this.save();
    } else if (urgent) {
      this.saveSoon ??= setImmediate(() => this.save());
    } else if (session.hasRecords) {
      this.saveTimer ??= setTimeout(() => this.save(), LAZY_SAVE_MS);
    }
    this.scheduleWake();
  }

  private mustWaitForDisk(command: Command): boolean {
    if (command.type === "drop") return false;
    // Asking for locks may free those that are held, and their next holder must see this run's writes as ended.
    if (command.type === "lock" && this.recorder.savedPosition < this.lastWriteSettledAt) return true;
    if (command.type === "giveWay")
      return this.recorder.savedPosition < this.session.state.position || this.session.vault.hasUnsaved;
    if (command.type === "recall") return this.recorder.savedPosition < this.session.countedAt;
    // The others, but for a call, refer to the run in the store.
    if (command.type !== "call") return !this.recorder.isStored;
    if (command.call.write || (this.options.storeFirst && !this.recorder.isStored)) return true;
    return this.recorder.savedPosition < this.lastWriteSettledAt && !isCheck(this.session.state, command);
  }

  /** How the run is given up, if it is time to. */
  private release(): Append["release"] {
    const { session } = this;
    if (session.outstanding.size > 0) return undefined;
    if (session.state.status !== "RUNNING" || session.suspended) return {};
    const at = wakeAt(session);
    if (at === undefined) return {};
    const keptMs = (session.state.items?.length ?? 0) * KEPT_MS_AN_ITEM;
    if (keptMs > LONGEST_SLEEP_MS && at - session.now <= keptMs) return undefined;
    const polls =
      this.options.parkEagerly && [...session.state.sleeping].every((step) => step.sleep?.reason !== "retry");
    return polls || at - session.now > LONGEST_SLEEP_MS ? { wakeAt: at } : undefined;
  }

  private scheduleWake(): void {
    const at = this.phase === "driving" ? wakeAt(this.session) : undefined;
    if (at === this.wake?.at) return;
    clearTimeout(this.wake?.timer);
    this.wake = undefined;
    if (at === undefined) return;
    const onTime = (): void => {
      this.wake = undefined;
      this.step((now) => tick(this.session, now));
    };
    this.wake = { at, timer: setTimeout(onTime, Math.min(at - Date.now(), LONGEST_TIMER_MS)) };
  }

  private save(): void {
    clearTimeout(this.saveTimer);
    clearImmediate(this.saveSoon);
    this.saveTimer = undefined;
    this.saveSoon = undefined;
    if (this.saving || this.phase !== "driving") return;
    this.saving = true;
    this.saveUntilCaughtUp().catch((error: unknown) => this.fail(error));
  }

  private async saveUntilCaughtUp(): Promise<void> {
    do {
      await this.saveOnce();
    } while (this.phase === "driving" && (this.afterSave.length + this.onSaved.length > 0 || this.release()));
    this.saving = false;
    // A quick write's outcome then shares a commit with its check and the run's end.
    if (this.phase === "driving" && this.recorder.isBehind) this.saveSoon ??= setImmediate(() => this.save());
  }

  private async saveOnce(): Promise<void> {
    const { store } = this.host.memory;
    const { onSaved } = this;
    // The store keeps the order of requests, so a new run's first lock can share the commit that creates it.
    const ridesAlong = !this.recorder.isStored && this.afterSave.every(({ type }) => type === "lock");
    const [afterSave, alongside] = ridesAlong ? [[], this.afterSave] : [this.afterSave, []];
    this.afterSave = [];
    this.onSaved = [];
    const release = this.release();
    if (release !== undefined) {
      this.phase = "releasing";
      this.stopTimers();
    }
    const startedAt = performance.now();
    const saving = this.recorder.save(
      release,
      clearanceOf(this.session, afterSave, Date.now),
      this.dispatcher.holdsNothing,
    );
    for (const command of alongside) this.dispatchSaved(command);
    const saved = await saving;
    if (saved.outcome !== "stored") {
      const withheld = saved.outcome === "withheld" ? afterSave.filter(isWrite) : [];
      this.afterSave.unshift(...afterSave.filter((command) => !withheld.includes(command)));
      this.onSaved.unshift(...onSaved);
      if (saved.outcome === "requested") return this.stayForMail();
      for (const { ticket } of withheld)
        this.deliver({ type: "heldBack", ticket, pauses: saved.pauses, lapses: saved.lapses });
      return;
    }
    this.host.publish(saved.events, this.lease);
    const lessons = this.lessons.save();
    for (const resolve of onSaved) resolve();
    if (!this.recorder.hasDeaths) this.onAcquitted?.();

    if (release !== undefined) {
      // The run is safe on disk, so what later plans might have learnt from it cannot fail it.
      if (lessons !== undefined) await lessons.catch(() => undefined);
      this.dispatcher.stop();
      this.phase = "stopped";
      this.ending?.resolve();
      return;
    }
    const writes = afterSave.some(isWrite);
    if (
      writes &&
      performance.now() - startedAt > SUSPECT_PAUSE_MS &&
      (await store.heartbeat([this.lease])).lost.length > 0
    ) {
      throw takenOver(this.lease.runId);
    }
    // A write looks for requests anew: the append's word on them is from before its commit.
    if (writes) await Promise.all([this.noticeRevocations(), this.takeMail()]);
    else if (saved.hasRequests) await this.takeMail();
    for (const command of afterSave) this.dispatchSaved(command);
  }

  /** The store has refused to let the run go, because a request was accepted first. */
  private async stayForMail(): Promise<void> {
    const mail = await this.fetchMail();
    if (this.phase === "stopped") return;
    this.phase = "driving";
    for (const move of this.lateMoves.splice(0)) this.step(move);
    this.answerMail(mail);
  }

  /** Just before a write is sent, so that none starts on a key that has been revoked. */
  private async noticeRevocations(): Promise<void> {
    const lost = await lostKeysAmong(this.host.memory.store, principalsOf(this.session.state));
    if (lost.size === 0) return;
    const authority: Authority = ({ credentialId = "", roles }) => (lost.has(credentialId) ? undefined : roles);
    this.step((now) => changeAuthority(this.session, authority, now));
  }

  /** A cancel or a change that came in while a write's intent was being saved is still in time to stop it. */
  private dispatchSaved(command: Command): void {
    const { session } = this;
    const outstanding = session.outstanding.get(command.ticket);
    if (this.phase !== "driving" || outstanding === undefined) return;
    if (outstanding.write && (session.suspended || outstanding.isOvertaken?.())) {
      this.deliver({ type: "heldBack", ticket: command.ticket });
    } else {
      this.dispatcher.dispatch(command);
    }
  }

  private stopTimers(): void {
    clearTimeout(this.saveTimer);
    clearImmediate(this.saveSoon);
    clearTimeout(this.wake?.timer);
    this.wake = undefined;
  }
}
