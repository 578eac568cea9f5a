import { randomUUID } from "node:crypto";
import {
  type ElicitResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
} from "@modelcontextprotocol/server";
import type { Caller, Decision } from "../calls/call.js";
import { keepLatest } from "../calls/keep-latest.js";
import { oneLine } from "../importers/text.js";
import { jsonText } from "../model/json.js";
import type { Confirmation } from "../model/run.js";
import { type ClientRequest, capabilitiesOf } from "./client-request.js";

const LONGEST_QUESTION_MS = 10 * 60_000;
/** The buttons are the answer, so the form has no field. */
const NO_FIELDS = { type: "object", properties: {} } as const;
const INPUT_KEY = "confirmation";

/** A question that a client of the 2026 revision has been sent, and answers by making its call again. */
interface Asked {
  key: string;
  runId: string;
  fingerprint: string;
}

/** One request's part in asking its user. */
export interface Asking extends Pick<Caller, "key" | "ask"> {
  /** The run that this request answers a question about. */
  about?: string | undefined;
  /** What to reply in place of the call's notice, if the client must ask first. */
  pending(): InputRequiredResult | undefined;
}

/** Asks the user of a client on stdio for the confirmations that name no role. */
export class Questions {
  /** By a token that says nothing, since the model may see it. */
  readonly #asked = new Map<string, Asked>();

  constructor(private readonly user: string) {}

  /** Nothing if this client cannot show a form. */
  askingFor(request: ClientRequest): Asking | undefined {
    const { elicitation } = capabilitiesOf(request);
    if (elicitation === undefined || (elicitation.url !== undefined && elicitation.form === undefined))
      return undefined;
    return request.era === "legacy" ? this.#askingAtOnce(request) : this.#askingByRetry(request);
  }

  #askingAtOnce({ mcpReq }: ClientRequest): Asking {
    return {
      pending: () => undefined,
      ask: async ({ confirmation }) => {
        if (confirmation.roles.length > 0) return undefined;
        const options = { signal: mcpReq.signal, timeout: LONGEST_QUESTION_MS };
        const question = mcpReq.send({ method: "elicitation/create", params: formOf(confirmation) }, options);
        return this.#decisionOf((await question.catch(() => undefined))?.action);
      },
    };
  }

  #askingByRetry({ mcpReq }: ClientRequest): Asking {
    const token = String(mcpReq.requestState());
    const earlier = this.#asked.get(token);
    this.#asked.delete(token);
    // With the same key the call finds its own run again, even if that has meanwhile been approved elsewhere.
    const key = earlier?.key ?? `gateway:${randomUUID()}`;
    let pending: InputRequiredResult | undefined;
    return {
      key,
      about: earlier?.runId,
      pending: () => pending,
      ask: async ({ runId, confirmation }) => {
        const { fingerprint, roles } = confirmation;
        if (roles.length > 0) return undefined;
        if (earlier?.runId === runId && earlier.fingerprint === fingerprint) {
          const answer = inputResponse(mcpReq.inputResponses, INPUT_KEY);
          return this.#decisionOf(answer.kind === "elicit" ? answer.action : undefined);
        }
        const requestState = randomUUID();
        keepLatest(this.#asked, requestState, { key, runId, fingerprint });
        const inputRequests = { [INPUT_KEY]: inputRequired.elicit(formOf(confirmation)) };
        pending = inputRequired({ inputRequests, requestState });
        return undefined;
      },
    };
  }

  /** The user has no role here, whatever the command line says. A dismissed question decides nothing. */
  #decisionOf(action: ElicitResult["action"] | undefined): Decision | undefined {
    if (action !== "accept" && action !== "decline") return undefined;
    return { approves: action === "accept", by: { user: this.user } };
  }
}

function formOf({ writes, corrects = [], changes = [] }: Confirmation) {
  const lines = [
    ...corrects.map(
      ({ error }) => `An earlier call got an error. Accept only if it changed nothing: ${oneLine(error)}`,
    ),
    ...changes.map((change) => `Changed since it was last shown: ${oneLine(change)}`),
    ...writes.flatMap(({ capabilityId, risk, effect, summary, input }) => [
      `Allow ${capabilityId}? Risk: ${risk}${effect === "irreversible" ? ", and it cannot be undone" : ""}.`,
      ...(summary === undefined ? [] : [oneLine(summary)]),
      visibleJson(input.input ?? input),
    ]),
  ];
  return { mode: "form", message: lines.join("\n"), requestedSchema: NO_FIELDS } as const;
}

/** Invisible characters are spelt out, so that the input can hide nothing from the person. */
function visibleJson(value: unknown): string {
  const spelt = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return jsonText(value, 2).replace(/[\p{Cf}\u007f-\u009f\u2028\u2029]/gu, spelt);
}
