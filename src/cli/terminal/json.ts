import { jsonText } from "../../model/json.js";
import { unicodeEscape } from "./text.js";

/** JSON leaves these as they are, though a terminal acts on them. */
const TERMINAL_CONTROLS = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

export function toJson(value: unknown, indentation = 0): string {
  return jsonText(value, indentation).replace(TERMINAL_CONTROLS, unicodeEscape);
}
