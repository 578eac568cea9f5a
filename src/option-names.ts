import type { RumoOptions } from "./operations/context.js";
import { at, type Signature } from "./operations/known-options.js";

export const RUMO_OPTIONS = Object.keys({
  catalog: true,
  db: true,
  env: true,
  estimates: true,
  temporal: true,
  leaseMs: true,
  currentRoles: true,
  onError: true,
} satisfies Record<keyof RumoOptions, true>);

/** Every method takes these, as every command does, so that one object can say who acts throughout. */
const WHO = ["tenant", "user", "roles", "agent", "via", "credentialId"] as const;
const DRIVING = [...WHO, "until", "yes"] as const;
const BOUNDS = ["minConfidence", "maxRisk", "maxCost", "deadlineMs"] as const;
const PREFERENCES = [...BOUNDS, "objective", "weights", "budgetMs", "language"] as const;
/** A request may be planned, simulated and run with the same options. */
const REQUEST = [...DRIVING, ...PREFERENCES, "input", "down", "key", "context", "priority"] as const;
const PERIOD = [...WHO, "since", "until"] as const;
const CHANGE = [...WHO, "reason"] as const;

function synchronous<Declared extends Signature>(signature: Declared): Declared {
  return { ...signature, isSynchronous: true };
}

export const METHOD_OPTIONS = {
  plan: at(1, ...REQUEST),
  planAsk: at(1, ...REQUEST),
  run: at(1, ...REQUEST),
  ask: at(1, ...REQUEST),
  simulate: at(1, ...REQUEST, "suppose"),
  validate: at(1, ...REQUEST, "untrusted"),
  runPlan: at(1, ...REQUEST, "untrusted"),
  approve: at(1, ...DRIVING, "fingerprint"),
  reject: at(1, ...DRIVING, "fingerprint", "reason"),
  resume: at(1, ...DRIVING),
  cancel: at(1, ...DRIVING, "reason"),
  signal: at(2, ...DRIVING, "reason", "capability", "resource", "facts", "input", "subject", "revoke"),
  answer: at(1, ...DRIVING, "answer", "step"),
  settle: at(1, ...DRIVING, "decision", "reason", "fingerprint", "step", "item", "all", "result"),
  runs: at(0, ...WHO, "status", "goal", "requester", "limit", "cursor"),
  show: at(1, ...WHO),
  events: at(1, ...WHO, "after"),
  explain: at(1, ...WHO, "language"),
  erase: at(0, ...WHO, "runId", "olderThanMs"),
  metrics: at(0, ...PERIOD, "every"),
  auditHead: at(0, ...WHO),
  auditVerify: at(0, ...WHO, "head"),
  govern: synchronous(at(1, ...WHO, "context", "tools", "onConfirm", "scope")),
  planningTools: synchronous(at(0, ...WHO)),
};

export const LEARN_OPTIONS = {
  send: at(1, ...WHO),
  import: at(1, ...WHO, "format", "dateOrder", "onProgress", "case", "activity", "time"),
  report: at(0, ...PERIOD, "every", "domain", "capability", "interface"),
  mine: at(0, ...PERIOD, "length"),
  task: at(1, ...WHO),
  export: synchronous(at(0, ...PERIOD, "format")),
  erase: at(0, ...WHO, "subject", "olderThanMs"),
  retention: at(0, ...WHO, "keepMs"),
  analyze: at(0, ...PERIOD),
  thresholds: at(0, ...WHO, "category", "minTasks", "minUsers", "candidateTasks"),
  suggestions: at(0, ...WHO, "status", "category"),
  suggestion: at(1, ...WHO),
  review: at(1, ...CHANGE, "decision", "stages", "artifact"),
  promote: at(1, ...CHANGE),
  release: at(1, ...CHANGE),
  releases: at(0, ...WHO),
  advance: at(1, ...CHANGE, "percent", "ab"),
  rollback: at(1, ...CHANGE),
  restore: at(1, ...CHANGE),
  estimates: at(0, ...WHO),
  forget: at(1, ...CHANGE),
};

export const PLAN_MODE_OPTIONS = {
  show: at(0, ...WHO),
  reminder: at(0, ...WHO),
  enter: at(1, ...WHO),
  accept: at(0, ...WHO, "fingerprint"),
  rework: at(0, ...WHO, "note", "step"),
  discard: at(0, ...WHO),
};

export const WORKER_GATE_OPTIONS = {
  register: at(1, ...WHO, "apply"),
  outcome: at(1, ...WHO),
  calibrate: at(0, ...WHO),
};
