import type { TaskEvent } from "../events/event.js";
import { plainWords } from "../events/words.js";

export interface FeedbackSignal {
  eventId: string;
  /** `repetition`: the user said the whole request again when asked to clarify it. */
  kind: "complaint" | "praise" | "confusion" | "undo" | "repetition";
  sentiment: "positive" | "negative";
  /** An undo is weak: the user may only have changed their mind. */
  strength: "strong" | "weak";
}

const MEANINGS: Readonly<Record<FeedbackSignal["kind"], Pick<FeedbackSignal, "sentiment" | "strength">>> = {
  complaint: { sentiment: "negative", strength: "strong" },
  praise: { sentiment: "positive", strength: "strong" },
  confusion: { sentiment: "negative", strength: "weak" },
  undo: { sentiment: "negative", strength: "weak" },
  repetition: { sentiment: "negative", strength: "weak" },
};

function anyOf(...phrases: string[]): RegExp {
  return new RegExp(`\\b(?:${phrases.join("|")})\\b`);
}

/** About what the agent did. "Corrija o CPF errado" is a request, and no complaint. */
const COMPLAINT = anyOf(
  "(?:voce|vc) (?:errou|(?:fez|entendeu) (?:isso |tudo )?errado|nao entendeu)",
  "(?:^|isso |isto |tudo |nao |ainda )(?:esta|ta|ficou|deu) (?:tudo )?(?:errado|incorreto)",
  "nao (?:era|e|foi) (?:bem )?(?:isso|isto|ess[ea])",
  "nao (?:funcionou|deu certo|resolveu|(?:esta|ta|ficou) (?:certo|correto|perfeito|bom))",
  "^(?:fez |tudo )?errado$",
  "(?:thats|that is|this is|its|it is|that was|youre|you are) (?:all |still )?(?:wrong|incorrect|not (?:it|right|correct|perfect))",
  "you (?:did|got) (?:it |that |this )?wrong",
  "you (?:made a mistake|misunderstood|messed up)",
  "not what i (?:meant|asked|wanted|said)",
  "(?:didnt|did not|doesnt|does not) work",
  "^wrong(?: one)?$",
);
const NO_COMPLAINT = anyOf("nao fez (?:nada )?errado", "nothing wrong");
const CONFUSION = anyOf(
  "nao (?:entendi|compreendi)",
  "como assim",
  "(?:dont|do not|didnt|did not) (?:understand|get it)",
  "what do you mean",
);
const UNDO = anyOf("desfaca", "desfazer", "desfaz", "volte atras", "undo", "revert that");
const PRAISE = anyOf(
  "^(?:perfeito|otimo|excelente|perfect|great|excellent)",
  "funcionou|deu certo|isso mesmo|era isso|ficou (?:perfeito|otimo)",
  "(?:that|it) (?:worked|works)|thats (?:right|it|perfect)|well done",
);
const NEGATION = anyOf("nao", "nem", "nunca", "not", "never");

/** What a message says about the agent's work, in Portuguese or English. */
export function feedbackIn(text: string): FeedbackSignal["kind"] | undefined {
  const words = plainWords(text);
  if (COMPLAINT.test(words) && !NO_COMPLAINT.test(words)) return "complaint";
  if (CONFUSION.test(words)) return "confusion";
  if (UNDO.test(words)) return "undo";
  return PRAISE.test(words) && !NEGATION.test(words) && !text.includes("?") ? "praise" : undefined;
}

function kindOf({ type, payload }: TaskEvent): FeedbackSignal["kind"] | undefined {
  if (payload.feedback !== undefined) return payload.feedback === "positive" ? "praise" : "complaint";
  const isTheUsers = type === "MESSAGE_RECEIVED" || type.startsWith("USER_") || type === "UNDO_REQUESTED";
  const said = isTheUsers && payload.text !== undefined ? feedbackIn(payload.text) : undefined;
  return said ?? (type === "UNDO_REQUESTED" && !payload.automatic ? "undo" : undefined);
}

/** At most one signal of each kind, so that "desfaça" and the undo that follows it count once. */
export function feedbackOf(events: readonly TaskEvent[]): FeedbackSignal[] {
  const signals: FeedbackSignal[] = [];
  const note = (kind: FeedbackSignal["kind"] | undefined, eventId: string): void => {
    if (kind === undefined || signals.some((signal) => signal.kind === kind)) return;
    signals.push({ eventId, kind, ...MEANINGS[kind] });
  };
  let lastMessage: string | undefined;
  let wasAsked = false;
  for (const event of events) {
    note(kindOf(event), event.eventId);
    if (event.type === "CLARIFICATION_REQUESTED") wasAsked = true;
    const { text } = event.payload;
    if (event.type !== "MESSAGE_RECEIVED" || text === undefined) continue;
    if (wasAsked && lastMessage !== undefined && plainWords(text) === plainWords(lastMessage)) {
      note("repetition", event.eventId);
    }
    lastMessage = text;
    wasAsked = false;
  }
  return signals;
}
