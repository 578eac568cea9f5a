// Prints a month of SYNTHETIC events as JSON Lines, the same every time. No real user or permit is in them.
const USERS = 12;
const TASKS = 600;
const START = Date.parse("2026-03-01T08:00:00Z");

let state = 1;
function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}
const upTo = (count) => Math.floor(random() * count);

/** `unclear` and `refused` are chances. The last three requests hold the patterns to be found. */
const REQUESTS = [
  { weight: 6, text: "Abra a PERMIT", goal: "open-permit", capability: "workPermit.open" },
  {
    weight: 5,
    text: "Mude a validade da PERMIT para DAYS dias",
    goal: "update-validity",
    capability: "workPermit.updateValidity",
  },
  {
    weight: 4,
    text: "Adicione trabalho em altura na PERMIT",
    goal: "add-component",
    capability: "workPermit.components.add",
  },
  {
    weight: 2,
    text: "Remova espaço confinado da PERMIT",
    goal: "remove-component",
    capability: "workPermit.components.remove",
    refused: 0.5,
  },
  {
    weight: 2,
    text: "Mude o prazo da PERMIT para DAYS dias",
    goal: "update-validity",
    capability: "workPermit.updateValidity",
    unclear: 0.9,
    model: true,
  },
  {
    weight: 1,
    text: "Abra essa permissão",
    goal: "open-permit",
    capability: "workPermit.open",
    unclear: 0.9,
    reference: "essa permissão",
  },
].flatMap((request) => Array(request.weight).fill(request));

function* stepsOf({ text, goal, capability, unclear = 0.03, refused = 0.01, model, reference }) {
  const permit = `WP-${1000 + upTo(200)}`;
  const message = text.replace("PERMIT", permit).replace("DAYS", String(2 + upTo(28)));
  yield { eventType: "MESSAGE_RECEIVED", payload: { text: message, interface: "workPermit", selection: permit } };
  if (random() < unclear) {
    yield { eventType: reference ? "REFERENCE_AMBIGUOUS" : "INTENT_AMBIGUOUS", payload: { reference } };
    yield {
      eventType: "CLARIFICATION_REQUESTED",
      payload: { text: reference ? "Qual permissão?" : "O que deseja fazer?" },
    };
    yield { eventType: "CLARIFICATION_RESOLVED", payload: { target: permit } };
  }
  yield { eventType: "INTENT_RESOLVED", intentId: goal, payload: { resolution: model ? "llm" : "deterministic" } };
  const call = { capabilityId: capability, durationMs: 80 + upTo(200) };
  if (random() < refused) yield { ...call, eventType: "EXECUTION_FAILED", payload: { errorClass: "BUSINESS_RULE" } };
  else yield { ...call, eventType: "EXECUTION_SUCCEEDED", payload: {} };
}

for (let task = 0; task < TASKS; task++) {
  const common = { userId: `synthetic-user-${upTo(USERS)}`, conversationId: `synthetic-task-${task}` };
  for (const [index, step] of [...stepsOf(REQUESTS[upTo(REQUESTS.length)])].entries()) {
    const timestamp = new Date(START + task * 4_000_000 + index * 500).toISOString();
    console.log(JSON.stringify({ eventId: `synthetic-${task}-${index}`, timestamp, ...common, ...step }));
  }
}
