import type { AgentOperationalEvent, EventPayload, OperationalEventType } from "../learning/events/event.js";
import { DAY_MS } from "../model/interval.js";

const DAYS = 21;
const TASKS_A_DAY = 30;
const USERS = 9;

type Fields = Partial<AgentOperationalEvent> & { payload?: EventPayload };
type Random = () => number;

/** One made-up conversation. Its id, its user and its screen all say that it is synthetic. */
class Task {
  readonly events: AgentOperationalEvent[] = [];

  constructor(
    private readonly who: { correlationId: string; userId: string },
    private readonly screen: string,
    private at: number,
    readonly random: Random,
  ) {}

  add(eventType: OperationalEventType, { payload, ...fields }: Fields = {}): void {
    this.at += fields.durationMs ?? Math.round(20 + 150 * this.random());
    this.events.push({
      ...this.who,
      ...fields,
      eventId: `${this.who.correlationId}-${this.events.length}`,
      timestamp: new Date(this.at).toISOString(),
      eventType,
      payload: { ...payload, interface: this.screen, synthetic: true },
    });
  }

  call(capabilityId: string, usualMs: number, errorClass?: EventPayload["errorClass"]): void {
    const operationId = `call-${this.events.length}`;
    const durationMs = Math.round(usualMs * (0.8 + 0.4 * this.random()));
    this.add("EXECUTION_STARTED", { capabilityId, operationId });
    const ending = errorClass ? "EXECUTION_FAILED" : "EXECUTION_SUCCEEDED";
    this.add(ending, { capabilityId, operationId, durationMs, payload: { errorClass } });
  }

  understand(text: string, intentId: string, resolution: EventPayload["resolution"]): void {
    this.add("MESSAGE_RECEIVED", { payload: { text } });
    this.add("INTENT_RESOLVED", { intentId, payload: { resolution } });
  }

  check(timeoutRate: number): void {
    this.call("permit.get", 100);
    this.call("training.getStatus", 300);
    this.call("risk.assess", 300);
    const timesOut = this.random() < timeoutRate;
    this.call("compliance.check", timesOut ? 1000 : 500, timesOut ? "TIMEOUT" : undefined);
    if (timesOut) this.call("compliance.checkInternal", 700);
  }
}

function assessment(task: Task): boolean {
  const needsModel = task.random() < 0.35;
  task.understand(
    needsModel ? "can the work start" : "assess the permit",
    "assess",
    needsModel ? "llm" : "deterministic",
  );
  task.check(0.3);
  return true;
}

function release(task: Task): boolean {
  if (task.random() < 0.3) {
    task.add("MESSAGE_RECEIVED", { payload: { text: "sign it off" } });
    task.add("INTENT_AMBIGUOUS");
    task.add("CLARIFICATION_REQUESTED", { payload: { text: "Release the permit, or close it?" } });
    task.add("CLARIFICATION_RESOLVED", { intentId: "release" });
  } else {
    task.understand("release the permit", "release", "deterministic");
  }
  if (task.random() < 0.05) task.add("USER_CORRECTION", { intentId: "release" });
  task.check(0.05);
  const isDenied = task.random() < 0.08;
  if (isDenied) task.add("POLICY_DENIED", { capabilityId: "permit.release" });
  else task.call("permit.release", 120);
  return !isDenied;
}

function question(task: Task): boolean {
  const found = task.random() < 0.6;
  const query = found ? "who approves a permit" : "hot work rules";
  task.add("MESSAGE_RECEIVED", { payload: { text: query } });
  task.add("KNOWLEDGE_RETRIEVED", { payload: { query, found, resolution: "retrieval" } });
  const isShown = task.random() < 0.85;
  task.add(isShown ? "UI_COMMAND_SUCCEEDED" : "UI_COMMAND_FAILED", { payload: { semanticId: "permit.validity" } });
  return found;
}

const KINDS = [
  { play: assessment, screen: "synthetic.permitList" },
  { play: assessment, screen: "synthetic.permitList" },
  { play: release, screen: "synthetic.permitForm" },
  { play: release, screen: "synthetic.permitForm" },
  { play: question, screen: "synthetic.help" },
] as const;

/** Three weeks of an imagined chat agent, up to `now`, with a few flaws to find. They are the same every time. */
export function syntheticTasks(now: number): AgentOperationalEvent[] {
  let state = 20_240_607;
  const random: Random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const count = DAYS * TASKS_A_DAY;
  return Array.from({ length: count }, (_, index) => {
    const { play, screen } = KINDS[Math.floor(random() * KINDS.length)] ?? KINDS[0];
    const who = { correlationId: `synthetic-${index + 1}`, userId: `synthetic-user-${(index % USERS) + 1}` };
    const task = new Task(who, screen, now - ((count - index) * DAY_MS) / TASKS_A_DAY, random);
    task.add("RESPONSE_GENERATED", { outcome: play(task) ? "SUCCESS" : "FAILED" });
    return task.events;
  }).flat();
}
