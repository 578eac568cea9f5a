import type { RunEvent } from "../../../../src/model/events.js";
import { ensure } from "../../violation.js";
import { halt, type Stage } from "../stage.js";
import type { Listener } from "../world/host.js";
import type { Ending, Witness } from "../world/tools.js";
import { judgeAnswer, kindOf } from "./answers.js";
import type { Answer, Call, Moment, Sighting, Write } from "./records.js";
import { judgeAttempt, judgeEffect, judgeEnding } from "./writes.js";

/** What is decided is on disk at most this much later. */
const COMMIT_MS = 3;

/**
 * Keeps what the tools really did and what callers were really told, and has each judged as it happens. From Rumo it
 * takes only which call started a run, and when that ended.
 */
export class Ledger implements Witness, Listener {
  readonly writes: Write[] = [];
  private readonly calls: Call[] = [];
  private ticks = 0;

  constructor(private readonly stage: Stage) {}

  get isQuiet(): boolean {
    return this.calls.every(({ isOver }) => isOver) && !this.writes.some(({ isInTool }) => isInTool);
  }

  writeOf(runId: string): Write {
    const write = this.writes.find((each) => each.runId === runId);
    ensure(write !== undefined, "machine", "a run that no call started has turned up");
    return write;
  }

  called(request: Omit<Call, "name" | "at" | "isOver">): Call {
    const call = { ...request, name: `#${this.calls.length + 1}`, at: this.now(), isOver: false };
    this.calls.push(call);
    const { name, user, scope, tool, amount, id, host, repeatOf } = call;
    const shown = call.shown.map(({ write, isNamed }) => `${isNamed ? "notice" : "result"} of ${write.call.name}`);
    const named = repeatOf && this.writeOf(repeatOf).call.name;
    this.stage.note("call", { name, user, scope, tool, amount, id, host, shown, named });
    return call;
  }

  aborted(call: Call): void {
    call.abortedAt = this.now();
  }

  /** There is no `answer` for a call that its abort stopped. Returns the ending that a conversation would now hold. */
  answered(call: Call, answer: Answer | undefined): Sighting | undefined {
    call.isOver = true;
    if (answer === undefined) return undefined;
    this.stage.note(`told ${kindOf(answer)}`, call.name);
    const { told, sighting } = judgeAnswer(call, answer, this.writes);
    const now = this.now();
    for (const write of told) {
      if (call.abortedAt === undefined) write.toldAt ??= now;
      if (now.ms - (call.abortedAt ?? now).ms <= COMMIT_MS) write.perhapsToldAt ??= now;
    }
    return sighting;
  }

  /** A person is about to say what became of it. */
  settling(write: Write): void {
    for (const doubt of write.doubts) doubt.isSettled = true;
  }

  began(runId: string): void {
    this.judging(() => {
      const write = this.writeOf(runId);
      this.stage.note("tool began", write.call.name);
      write.isInTool = true;
      judgeAttempt(write, this.writes);
    });
  }

  applied(runId: string, result: unknown): void {
    this.judging(() => {
      const write = this.writeOf(runId);
      this.stage.note("tool applied", write.call.name);
      this.stage.note(`allowed as ${judgeEffect(write, this.writes)}`, write.call.name);
      write.effect = { result };
    });
  }

  ended(runId: string, ending: Ending): void {
    const write = this.writeOf(runId);
    write.isInTool = false;
    if (ending === "threw" || ending === "answered") this.doubt(write, COMMIT_MS);
  }

  heard(event: RunEvent, runId: string, host: string): void {
    this.judging(() => {
      if (event.type === "RUN_CREATED") this.created(runId, event.principal.roles, host);
      const write = this.writes.find((each) => each.runId === runId);
      if (write === undefined) return;
      write.host = host;
      if (!["PLAN_COMPLETED", "RUN_FAILED", "RUN_CANCELLED"].includes(event.type)) return;
      this.stage.note(event.type, write.call.name);
      write.endedAt = this.now();
      write.isCompleted = event.type === "PLAN_COMPLETED";
      judgeEnding(write);
    });
  }

  crashed(host: string): void {
    for (const call of this.calls) call.isOver ||= call.host === host;
    for (const write of this.writes.filter((each) => each.host === host && each.endedAt === undefined)) {
      write.isSuspect = true;
      if (!write.isInTool) continue;
      this.stage.note(write.effect === undefined ? "crash before the effect" : "crash after the effect");
      write.isInTool = false;
      this.doubt(write, 0);
    }
  }

  private created(runId: string, roles: readonly string[], host: string): void {
    const call = this.calls.find(({ name }) => roles.includes(name));
    // A read.
    if (call === undefined) return;
    ensure(call.own === undefined, "repeated", `${call.name} started two runs`);
    const untouched = { isInTool: false, isSuspect: false, isAbandoned: false, isApproved: false, isCompleted: false };
    call.own = { runId, call, host, at: this.now(), doubts: [], corrects: [], ...untouched };
    this.writes.push(call.own);
  }

  private doubt(write: Write, knownAfterMs: number): void {
    write.isSuspect = true;
    write.doubts.push({ arose: this.now(), fromMs: this.stage.time.now + knownAfterMs, isSettled: false });
  }

  private now(): Moment {
    const { time, machine } = this.stage;
    return { tick: ++this.ticks, ms: time.now, wallMs: time.now + machine.clockErrorMs };
  }

  private judging(work: () => void): void {
    try {
      work();
    } catch (error) {
      halt(this.stage, error);
    }
  }
}
