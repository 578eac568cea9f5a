import { isCnpj, isCpf } from "./documents.js";

/** Every repetition here is bounded, or can begin only at the start of a run, so the time is linear in the text. */
interface Rule {
  pattern: RegExp;
  replace(found: string, label: string): string;
}

const CREDENTIAL = "[credential]";
const SECRET_NAME =
  "password|passwd|passphrase|pwd|senha|segredo|secret|token|api[ _-]?key|(?:access|secret|private)[ _-]?key|chave de (?:api|acesso)";

function whole(pattern: RegExp, mark: string): Rule {
  return { pattern, replace: () => mark };
}

/** The pattern's first group is a label, which stays. */
function labelled(pattern: RegExp, mark: string): Rule {
  return { pattern, replace: (_, label) => label + mark };
}

function checked(pattern: RegExp, isReal: (found: string) => boolean, mark: string): Rule {
  return { pattern, replace: (found) => (isReal(found) ? mark : found) };
}

const CREDENTIALS: readonly Rule[] = [
  whole(/-----BEGIN [A-Z ]{0,30}PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]{1,50}-----|$)/g, CREDENTIAL),
  labelled(/(:\/\/)[^\s/:@]{0,256}:[^\s/]{1,256}(?=@)/g, CREDENTIAL),
  labelled(/\b((?:authorization|cookie)["']?\s{0,3}[:=]\s{0,3}["']?)[^\r\n"']+/gi, CREDENTIAL),
  labelled(/\b(bearer\s{1,3})[\w.~+/=-]{6,}/gi, CREDENTIAL),
  labelled(/\b(Basic )(?![a-z]+\b)[A-Za-z0-9+/]{12,}={0,2}/g, CREDENTIAL),
  whole(/(?<![\w-])eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*/g, CREDENTIAL),
  whole(
    /(?<![\w-])(?:sk[-_]|[pr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{12,}/g,
    CREDENTIAL,
  ),
  whole(/rk_[\da-f]{16}_[\da-f]{16,}/g, CREDENTIAL),
  whole(/\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g, CREDENTIAL),
  labelled(
    new RegExp(
      `((?:${SECRET_NAME})["']?\\s{0,3}[:=]\\s{0,3})(?:\\[credential]|"[^"]{0,256}"|'[^']{0,256}'|[^\\s&]+)`,
      "gi",
    ),
    CREDENTIAL,
  ),
  // In prose only what has a digit or a symbol: "a senha é obrigatória" holds none.
  labelled(
    new RegExp(`((?:${SECRET_NAME})(?: \\p{L}{1,12}){0,3} )(?=\\S{0,40}[\\d@#$%*_])[^\\s[]{4,}`, "giu"),
    CREDENTIAL,
  ),
];

const EMAIL = whole(
  /(?<![\p{L}\p{N}._%+'-])[\p{L}\p{N}._%+'-]+(?:@|%40)[\p{L}\p{N}-]{1,63}\.[\p{L}\p{N}.-]{0,190}\p{L}/gu,
  "[email]",
);

const NUMBERS: readonly Rule[] = [
  whole(/(?<![\dA-Z])[\dA-Z]{2}\.[\dA-Z]{3}\.[\dA-Z]{3}\/[\dA-Z]{4}-\d{2}(?!\d)/g, "[cnpj]"),
  whole(/(?<!\d)\d{2}[. ]?\d{3}[. ]?\d{3}[/ ]\d{4}[-. ]?\d{2}(?!\d)/g, "[cnpj]"),
  labelled(/(cnpj\D{0,12})\d{14}(?!\d)/gi, "[cnpj]"),
  checked(/(?<!\d)\d{14}(?!\d)|\b[\dA-Z]{12}\d{2}\b/g, isCnpj, "[cnpj]"),
  whole(/\+\d(?:[ ().-]{0,2}\d){7,14}/g, "[phone]"),
  whole(/(?<!\d)(?:\d{3}[. ]\d{3}[. ]\d{3}[-./ ]?|\d{9}[-/])\d{2}(?!\d)/g, "[cpf]"),
  labelled(/(cpf\D{0,12})\d{11}(?!\d)/gi, "[cpf]"),
  checked(/(?<!\d)\d{11}(?!\d)/g, isCpf, "[cpf]"),
  whole(/(?:\b55 ?)?\(0?\d{2}\) ?(?:9[ .]?)?\d{4}[-. ]?\d{4}(?!\d)/g, "[phone]"),
  whole(/(?<![\w.-])(?:55[ -]?)?0?[1-9]{2}[ .-]?(?:9[ .]?\d|[2-5])\d{3}[-. ]?\d{4}(?![\w-])/g, "[phone]"),
  whole(/(?:\(\d{3}\) ?|\b\d{3}[-.])\d{3}[-.]\d{4}(?![\w-])/g, "[phone]"),
  // Without an area code; "2023-2024" is two years.
  whole(/(?<![\w.-])(?:9\d{4}[- ]?|(?!20)[2-5]\d{3}-)\d{4}(?![\w-])/g, "[phone]"),
  labelled(/((?:phone|fone|celular|whatsapp|\btel\b)\D{0,12})\d(?:[ .-]?\d){7,12}/gi, "[phone]"),
  // A CPF with a slip of the finger still points at a person.
  whole(/(?<![\w.-])\d{11}(?![\w-])/g, "[cpf]"),
];

const MAY_HOLD_CREDENTIAL = new RegExp(
  `${SECRET_NAME}|authorization|cookie|bearer|basic |://|-----|eyJ|[spr]k[-_]|gh[pousr]_|_pat_|glpat|xox|AIza|A[KS]IA`,
  "i",
);
const MAY_HOLD_EMAIL = /@|%40/;
const MAY_HOLD_NUMBER = /\d(?:[ ()./-]{0,2}\d){7}|\/[\dA-Z]{4}-\d|[\dA-Z]{12}\d\d/;
/** Phones and word processors put these spaces, hyphens and wide digits into numbers. */
const TYPOGRAPHIC = /[\u00a0\u2010-\u2015\u202f\uff10-\uff19]/;
const SHORTEST_SECRET = 6;

function apply(text: string, rules: readonly Rule[]): string {
  return rules.reduce((rest, rule) => rest.replace(rule.pattern, rule.replace), text);
}

/** Replaces credentials, e-mail addresses, CPFs, CNPJs and phone numbers by a mark that names the kind. */
export function redactText(text: string): string {
  if (text.length < SHORTEST_SECRET) return text;
  let rest = MAY_HOLD_CREDENTIAL.test(text) ? apply(text, CREDENTIALS) : text;
  if (MAY_HOLD_EMAIL.test(rest)) rest = apply(rest, [EMAIL]);
  const plain = TYPOGRAPHIC.test(rest) ? rest.normalize("NFKC").replace(/[\u2010-\u2015]/g, "-") : rest;
  const redacted = MAY_HOLD_NUMBER.test(plain) ? apply(plain, NUMBERS) : plain;
  return redacted === plain ? rest : redacted;
}
