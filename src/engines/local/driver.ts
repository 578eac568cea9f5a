import { RumoError } from "../../model/diagnostic.js";
import type { Action } from "../../runtime/actions/action.js";
import { act, changeAuthority, changeWorld, receive, suspend, tick, wakeAt } from "../../runtime/machine.js";
import type { Command, Input } from "../../runtime/protocol.js";
import { type Authority, principalsOf } from "../../runtime/reconcile.js";
import type { Session } from "../../runtime/session.js";
import type { Append, Lease } from "../../store/store.js";
import type { Rules } from "../rules.js";
import { Dispatcher } from "./dispatcher.js";
import type { Host } from "./host.js";
import { Lessons } from "./lessons.js";
import { readMail } from "./mail.js";
import { type Place, Recorder, takenOver } from "./recorder.js";
import { isCheck, mayBeSavedLater, settlesWrite } from "./urgency.js";

/** Events that can wait share a commit with those that follow them this soon. */
const LAZY_SAVE_MS = 20;
/** A longer sleep gives the run up, so that it needs no process. */
const LONGEST_SLEEP_MS = 1000;
/** A commit that took this long may mean that the process was frozen, and has been replaced since. */
const SUSPECT_PAUSE_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface DriverOptions {
  /** Call nothing until the run is on disk. */
  storeFirst: boolean;
  /** Give the run up at any sleep between polls, however short. */
  parkEagerly: boolean;
  /** Requests that the session has already taken in. */
  mailTaken?: readonly string[];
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
  private finish: (failure?: { error: unknown }) => void = () => undefined;

  /** Commands that wait for the events before them to be on disk. */
  private afterSave: Command[] = [];
  private onSaved: (() => void)[] = [];
  private readonly mailTaken: Set<string>;
  private mailToDrop: string[];
  private eventsNoted = 0;
  /** A position in the journal. */
  private lastWriteSettledAt = 0;
  private saving = false;
  private phase: "driving" | "releasing" | "stopped" = "driving";
  private saveTimer: NodeJS.Timeout | undefined;
  private saveSoon: NodeJS.Immediate | undefined;
  private wake: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(host: Host, session: Session, rules: Rules, place: Place, options: DriverOptions) {
    this.host = host;
    this.session = session;
    this.lease = place.lease;
    this.options = options;
    this.mailTaken = new Set(options.mailTaken);
    this.mailToDrop = [...this.mailTaken];
    this.recorder = new Recorder(host.memory.store, session, place);
    this.lessons = new Lessons(host.memory, session, place.tenantSecret);
    const inbox = { deliver: (input: Input) => this.deliver(input), fail: (error: unknown) => this.fail(error) };
    this.dispatcher = new Dispatcher(host, session, rules, this.lessons, place, inbox);
    this.done = new Promise((resolve, reject) => {
      this.finish = (failure) => (failure === undefined ? resolve() : reject(failure.error));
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

  /** Throws, having changed nothing, if the action is refused. */
  act(action: Action, rules: Rules): void {
    this.useRules(rules);
    if (!this.isDriving)
      throw new RumoError("conflict", "RUN_CHANGED", "The run changed course just now. Look at it again.");
    act(this.session, action, Date.now());
    this.step(() => undefined);
  }

  useRules(rules: Rules): void {
    if (rules === this.dispatcher.rules) return;
    this.step((now) => {
      this.dispatcher.rules = rules;
      changeWorld(this.session, rules, now);
    });
  }

  suspend(): void {
    this.step((now) => suspend(this.session, now));
  }

  /** Takes in what other processes have left for this run. */
  async takeMail(): Promise<void> {
    const { ids, actions } = await readMail(this.host.memory.store, this.lease);
    const rules = actions.some((action) => action.type === "signal")
      ? await this.host.freshRules()
      : this.dispatcher.rules;
    ids.forEach((id, index) => {
      if (!this.isDriving || this.mailTaken.has(id)) return;
      this.mailTaken.add(id);
      this.mailToDrop.push(id);
      try {
        this.act(actions[index] as Action, rules);
      } catch (error) {
        // Its sender checked it against the run as it then was, and sees the outcome in the run.
        if (!(error instanceof RumoError)) throw error;
      }
    });
    if (this.mailToDrop.length > 0) this.save();
  }

  /** Stops without recording anything more. A write in flight is let end, and stays in doubt. */
  fail(error: unknown): void {
    if (this.phase === "stopped") return;
    this.stopTimers();
    this.phase = "stopped";
    Promise.resolve(this.dispatcher.stop())
      .then(() => this.host.memory.store.release(this.lease))
      .catch(() => undefined)
      .then(() => this.finish({ error }));
  }

  private deliver(input: Input): void {
    this.step((now) => receive(this.session, input, now));
  }

  private step(move: (now: number) => void): void {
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
    let urgent = !this.recorder.isStored;
    for (const event of session.unsavedEvents(this.eventsNoted)) {
      this.eventsNoted++;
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
    // All but a call refer to the run in the store.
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
    const { session } = this;
    do {
      await this.saveOnce();
    } while (
      this.phase === "driving" &&
      (session.hasRecords || this.afterSave.length + this.onSaved.length > 0 || this.release())
    );
    this.saving = false;
  }

  private async saveOnce(): Promise<void> {
    const { store } = this.host.memory;
    const { afterSave, onSaved, mailToDrop } = this;
    this.afterSave = [];
    this.onSaved = [];
    this.mailToDrop = [];
    this.eventsNoted = 0;
    const release = this.release();
    if (release !== undefined) {
      this.phase = "releasing";
      this.stopTimers();
    }
    const startedAt = Date.now();
    const { events, hasRequests } = await this.recorder.save(release);
    this.host.publish(events, this.lease);
    if (mailToDrop.length > 0) await store.dropRequests(this.lease, mailToDrop);
    const lessons = this.lessons.save();
    for (const resolve of onSaved) resolve();

    if (release !== undefined) {
      // The run is safe on disk, so what later plans might have learnt from it cannot fail it.
      if (lessons !== undefined) await lessons.catch(() => undefined);
      this.dispatcher.stop();
      this.phase = "stopped";
      this.finish();
      return;
    }
    const writes = afterSave.some((command) => command.type === "call" && command.call.write);
    if (writes && Date.now() - startedAt > SUSPECT_PAUSE_MS && (await store.heartbeat([this.lease])).lost.length > 0) {
      throw takenOver(this.lease.runId);
    }
    const hasNewMail = hasRequests && (await readMail(store, this.lease)).ids.some((id) => !this.mailTaken.has(id));
    if (hasNewMail) await this.takeMail();
    if (writes) await this.noticeRevocations();
    for (const command of afterSave) this.dispatchSaved(command);
  }

  /** The last thing before a write is sent, so that none starts on a key that has been revoked. */
  private async noticeRevocations(): Promise<void> {
    const lost = await this.host.lostKeys.among(principalsOf(this.session.state));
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
