import type { Capability } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { DocumentRef, EventData, EventType, RecordedError, RunEvent } from "../model/events.js";
import type { Failure } from "../model/failure.js";
import type { StoredGrant } from "../model/grant.js";
import type { Pause } from "../model/pause.js";
import type { Plan } from "../model/plan.js";
import type { Principal } from "../model/principal.js";
import type { Prepared } from "../model/receipt.js";
import { hasEnded } from "../model/run.js";
import type { Claim } from "../model/total.js";
import type { PolicyEngine } from "../policy/decision.js";
import { type Document, planDocument } from "./documents.js";
import { HeldGrants } from "./grants/held.js";
import { Pace } from "./items/pace.js";
import type { Command, Input, Records, Ticket } from "./protocol.js";
import { applyEvent, undoEnding } from "./state/apply.js";
import type { RunState } from "./state/run-state.js";
import type { Step } from "./state/step.js";
import type { Track } from "./state/track.js";
import type { Admitted } from "./steps/admit.js";
import { Traffic } from "./steps/traffic.js";
import { countedFrom, writesTouchedBy } from "./totals/counting.js";
import { Recall } from "./totals/recall.js";
import type { Vault } from "./vault.js";

/** The rules in force. */
export interface World {
  catalog: Catalog;
  policy: PolicyEngine;
}

export interface SessionOptions {
  /** In [0, 1), for jitter. */
  random: () => number;
  /** Answers bare confirmations as this person, without waiting. */
  autoApprover?: Principal | undefined;
  /** Stop before the first write or question, after the dry runs. */
  simulate?: boolean;
  /** It is an agent's call, whose caller waits for the answer. */
  isCall?: boolean | undefined;
  /** The store's count of writes, as last seen. Each read records it, and a lock says which writes came later. */
  writeMark?: number;
  /** The grants in force for the run's `grantee`, whose givers could still approve. */
  grants?: readonly StoredGrant[] | undefined;
}

/** A command that has not been answered yet. */
export interface Outstanding {
  /** The steps that it is for, if any. */
  steps: readonly Step[];
  write: boolean;
  /** For a write: what was admitted, which its clearance judges again. */
  writes?: readonly Admitted[] | undefined;
  answer(input: Input): void;
  /** Undoes what asking set aside, when the answer is no longer wanted. */
  onDrop?(): void;
  /** For a write that has not been sent yet: whether something since its intent would have stopped it. */
  isOvertaken?(): boolean;
  /** For a write whose handler gives receipts: records one, or says why the write must not take effect. */
  prepare?(prepared: Prepared): Failure | undefined;
}

/**
 * One owner's turn at a run, from taking it to giving it up. What lives here and not in `state` is
 * not journaled: a crash may lose it, and the next session works it out again.
 */
export class Session {
  readonly state: RunState;
  readonly vault: Vault;
  readonly options: SessionOptions;
  readonly grants: HeldGrants;
  world: World;
  now = 0;

  readonly traffic = new Traffic();
  readonly pace = new Pace();
  readonly outstanding = new Map<Ticket, Outstanding>();
  /** Tracks with a write that is ready but has not been through the checkpoint. */
  readonly held = new Set<Track>();
  /** Tracks whose writes may start: their first reads are done, their approval stands and their locks are held. */
  readonly cleared = new Set<Track>();
  readonly replanning = new Set<Track>();
  /** Writes in doubt whose handlers are being asked about their receipts. */
  readonly inquiring = new Set<Step>();
  /** Tracks with an `llm` step that waits for its turn. */
  readonly awaitingModel = new Set<Track>();
  locks = new Set<string>();
  /** Its latest request for locks, and the position at which that found them busy. */
  lockRequest: { ticket: Ticket; busyAt?: number } | undefined;
  readonly recall = new Recall();
  /** The writes of each batch in doubt whose totals have been looked at again, by its key. */
  readonly lostBatches = new Map<string, readonly Step[]>();
  /** The position of the last event that changed a total. */
  countedAt = 0;
  /** The tenant's pauses, as last heard of, and one that has stopped a write. */
  pauses: readonly Pause[] = [];
  pausedBy: Pause | undefined;
  /** What the run's steps have spent so far. */
  readonly spent = { cost: 0, modelCalls: 0, units: new Map<string, number>() };
  /** The engine is shutting down: nothing more starts. */
  suspended = false;

  private records: Records = noRecords();
  private newEvents: RunEvent[] = [];
  private commands: Command[] = [];
  private readonly documentsSent = new Set<DocumentRef>();
  private lastTicket = 0;

  constructor(state: RunState, vault: Vault, world: World, options: SessionOptions) {
    this.state = state;
    this.vault = vault;
    this.world = world;
    this.options = options;
    this.grants = new HeldGrants(state, options.grants);
  }

  emit<Type extends EventType>(type: Type, data: EventData[Type]): void {
    this.record({ type, at: this.now, ...data } as RunEvent);
  }

  record(event: RunEvent): void {
    const writes = writesTouchedBy(this.state, event);
    const dates = writes.map(countedFrom);
    applyEvent(this.state, event);
    for (const [index, write] of writes.entries()) this.recount(write, dates[index]);
    if (event.type === "CONFIRMATION_APPROVED" && event.gives !== undefined) {
      const grant = { terms: event.gives, by: event.by, requester: this.state.principal, used: 0 };
      this.grants.add(grant);
      this.records.grants.push(grant);
    }
    this.records.events.push(event);
    this.newEvents.push(event);
  }

  private recount(write: Step, was: number | undefined): void {
    const at = countedFrom(write);
    if (at === was || write.counted === undefined) return;
    const ref = write.counted.uses;
    const claims = (this.vault.get(ref) as Claim[]).filter(({ adds }) => adds > 0);
    if (claims.length === 0) return;
    if (was !== undefined) this.records.counts.push({ stepId: write.id, at: was, ref, claims: [] });
    if (at === undefined) this.recall.forget(claims);
    else this.records.counts.push({ stepId: write.id, at, ref, claims });
    this.countedAt = this.state.position;
  }

  attach(document: Document): DocumentRef {
    const [ref] = document;
    if (!this.documentsSent.has(ref)) {
      this.documentsSent.add(ref);
      this.records.documents.push(document);
    }
    return ref;
  }

  attachPlan(plan: Plan): DocumentRef {
    const ref = this.attach(planDocument(plan));
    this.state.plans.set(ref, plan);
    return ref;
  }

  noteWritten(resources: readonly string[]): void {
    this.records.written.push(...resources);
  }

  error(code: string, message: string, about: { stepId?: string; constraintId?: string } = {}): RecordedError {
    return { code, message: this.vault.put(message), ...about };
  }

  /** For a `reuse:` step, the capability that its evidence came from. Absent if the catalog has lost it. */
  capabilityOf(step: Step): Capability | undefined {
    return this.world.catalog.capabilities.get(step.planned?.reuses?.source ?? step.capabilityId);
  }

  ask(command: (ticket: Ticket) => Command, outstanding: Outstanding): Ticket {
    const ticket = ++this.lastTicket;
    this.outstanding.set(ticket, outstanding);
    this.commands.push(command(ticket));
    return ticket;
  }

  drop(ticket: Ticket): void {
    const outstanding = this.outstanding.get(ticket);
    this.outstanding.delete(ticket);
    this.commands.push({ type: "drop", ticket });
    outstanding?.onDrop?.();
  }

  get hasRecords(): boolean {
    return this.records.events.length > 0;
  }

  takeRecords(): Records {
    const { records } = this;
    this.records = noRecords();
    return { ...records, values: records.values.concat(this.vault.takeUnsaved()) };
  }

  /** Takes back records that could not be stored yet. */
  returnRecords({ events, values, documents, written, counts, grants }: Records): void {
    const later = this.records;
    this.records = {
      events: events.concat(later.events),
      values: values.concat(later.values),
      documents: documents.concat(later.documents),
      written: written.concat(later.written),
      counts: counts.concat(later.counts),
      grants: grants.concat(later.grants),
    };
  }

  /** Takes back an ending that has not left this session, for a request that came first. Returns whether the run is open. */
  retractEnding(): boolean {
    const { state } = this;
    if (!hasEnded(state.status)) return true;
    const ending = this.records.events.pop();
    if (ending === undefined) return false;
    if (this.newEvents.at(-1) === ending) this.newEvents.pop();
    undoEnding(state);
    return true;
  }

  /** The events since this was last called, stored or not. */
  takeNewEvents(): readonly RunEvent[] {
    const { newEvents } = this;
    this.newEvents = [];
    return newEvents;
  }

  takeCommands(): Command[] {
    const { commands } = this;
    this.commands = [];
    return commands;
  }
}

function noRecords(): Records {
  return { events: [], values: [], documents: [], written: [], counts: [], grants: [] };
}
