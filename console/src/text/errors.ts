import type { ErrorClass } from "../../../src/model/failure.js";
import { language } from "../app/preferences.js";
import { PORTUGUESE_BY_CODE, PORTUGUESE_REMEDIES } from "./error-codes.js";
import { errorInPortuguese } from "./sentences.js";

export interface CodedError {
  code: string;
  message: string;
}

export interface WordedError {
  text: string;
  /** The service's message, where `text` is a translation of the code and so lacks its names and figures. */
  original?: string;
}

/** Their messages are the catalog's or a handler's own words, which are the point. */
const OWN_WORDS = ["CONSTRAINT_VIOLATED", "BUSINESS_RULE"];

export function wordError({ code, message }: CodedError): WordedError {
  if (language.get() === "en" || !Object.hasOwn(PORTUGUESE_BY_CODE, code)) return { text: message };
  const general = PORTUGUESE_BY_CODE[code] ?? message;
  if (OWN_WORDS.includes(code)) return { text: `${general} ${message}` };
  const exact = errorInPortuguese(message);
  return exact === undefined ? { text: general, original: message } : { text: exact };
}

/** Nothing in English, which is the service's own. */
export function remedyFor(reason: ErrorClass): string | undefined {
  return language.get() === "en" ? undefined : PORTUGUESE_REMEDIES[reason];
}
