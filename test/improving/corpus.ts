// A generator of synthetic tasks: noise, and patterns to plant in it.
import type { AgentOperationalEvent, Rumo } from "../../src/index.js";

export type Step = Partial<AgentOperationalEvent> & Pick<AgentOperationalEvent, "eventType">;
export interface SyntheticTask {
  user: string;
  steps: Step[];
}
export type Random = () => number;

export const REVIEWER = { user: "rui", roles: ["reviewer"] };

/** Mulberry32. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[Math.floor(random() * items.length)] as Item;
}

export const says = (text: string, more = {}): Step => ({ eventType: "MESSAGE_RECEIVED", payload: { text, ...more } });
export const means = (intentId: string, resolution = "deterministic"): Step => ({
  eventType: "INTENT_RESOLVED",
  intentId,
  payload: { resolution },
});
export const does = (capabilityId: string): Step => ({ eventType: "EXECUTION_SUCCEEDED", capabilityId });
export const fails = (capabilityId: string, errorClass: string): Step => ({
  eventType: "EXECUTION_FAILED",
  capabilityId,
  payload: { errorClass },
});
export const asks = (text: string): Step => ({ eventType: "CLARIFICATION_REQUESTED", payload: { text } });
export const looksUp = (confidence: number, more = {}): Step => ({
  eventType: "KNOWLEDGE_RETRIEVED",
  payload: { confidence, ...more },
});

export function times(count: number, users: number, steps: (index: number) => Step[]): SyntheticTask[] {
  return Array.from({ length: count }, (_, index) => ({ user: `user-${index % users}`, steps: steps(index) }));
}

const VERBS = ["abra", "mostre", "liste", "exporte"];
const NOUNS = ["risco", "treinamento", "exame", "setor", "cargo"];
const TOPICS = [
  "laudo",
  "ruido",
  "calor",
  "poeira",
  "luva",
  "cinto",
  "bota",
  "norma",
  "ficha",
  "prazo",
  "turno",
  "obra",
];

/** Everything goes wrong now and then, and nothing more often than anything else. */
export function noise(random: Random, count: number, rate = 0.08): SyntheticTask[] {
  const request = (): Step[] => {
    const noun = pick(random, NOUNS);
    const steps = [says(`${pick(random, VERBS)} ${pick(random, ["o", "esse"])} ${noun}`)];
    if (random() < rate)
      steps.push(asks(pick(random, ["Qual deles?", "Pode repetir?", "De qual unidade?", "De que ano?"])));
    steps.push(means(`${noun}.view`, random() < rate ? "llm" : "deterministic"));
    if (random() < 0.3) {
      steps.push({
        eventType: random() < rate ? "UI_COMMAND_FAILED" : "UI_COMMAND_SUCCEEDED",
        payload: { semanticId: `${noun}.tab` },
      });
    }
    for (let call = 0; call <= random() * 4; call++) {
      // Some capabilities are far more popular than others.
      const id = `${NOUNS[Math.floor(random() ** 2 * NOUNS.length)]}.get`;
      steps.push(random() < rate ? fails(id, pick(random, ["TIMEOUT", "NETWORK"])) : does(id));
    }
    return steps;
  };
  const question = (): Step[] => [says(`O que é ${pick(random, TOPICS)}?`), looksUp(random() < rate ? 0.2 : 0.9)];
  return times(count, 40, () => (random() < 0.2 ? question() : request()));
}

let nextTask = 0;

export function eventsOf(tasks: readonly SyntheticTask[]): AgentOperationalEvent[] {
  return tasks.flatMap(({ user, steps }) => {
    const task = nextTask++;
    return steps.map((step, index) => ({
      eventId: `e${task}-${index}`,
      timestamp: new Date(Date.UTC(2026, 0, 1) + task * 60_000 + index).toISOString(),
      userId: user,
      conversationId: `task-${task}`,
      ...step,
    }));
  });
}

export async function analysed(rumo: Rumo, tasks: readonly SyntheticTask[], tenant?: string) {
  const events = eventsOf(tasks);
  for (let from = 0; from < events.length; from += 1000)
    await rumo.learn.send(events.slice(from, from + 1000), { tenant });
  return (await rumo.learn.analyze({ tenant })).suggestions;
}

/** Releases any artifact, through a suggestion whose reviewer replaces the one proposed. */
export async function approvedAs(rumo: Rumo, artifact: object, tenant?: string): Promise<string> {
  const tasks = times(25, 5, () => [fails("some.call", "TIMEOUT")]);
  const found = await analysed(rumo, tasks, tenant);
  const suggestionId = found.find(({ summary }) => summary.startsWith("some.call"))?.suggestionId ?? "";
  await rumo.learn.review(suggestionId, { ...REVIEWER, tenant, decision: "start" });
  await rumo.learn.review(suggestionId, { ...REVIEWER, tenant, decision: "approve", artifact: artifact as never });
  return suggestionId;
}
