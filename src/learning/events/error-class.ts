import { ERROR_CLASSES, type ErrorClass } from "../../model/failure.js";
import { plainWords } from "./words.js";

const BY_STATUS: ReadonlyMap<number, ErrorClass> = new Map([
  [400, "VALIDATION_ERROR"],
  [401, "AUTHORIZATION_ERROR"],
  [403, "AUTHORIZATION_ERROR"],
  [404, "RESOURCE_NOT_FOUND"],
  [408, "TIMEOUT"],
  [409, "CONFLICT"],
  [410, "RESOURCE_NOT_FOUND"],
  [412, "STALE_VERSION"],
  [422, "VALIDATION_ERROR"],
  [428, "STALE_VERSION"],
  [504, "TIMEOUT"],
]);

/** The first that matches decides, so the narrower causes come first. */
const BY_WORDS: readonly (readonly [ErrorClass, RegExp])[] = [
  ["TIMEOUT", /\b(time ?out|timed out|etimedout|deadline exceeded|tempo (esgotado|limite))/],
  ["NETWORK", /\b(network|econn|enotfound|eai again|socket hang|connection (refused|reset|lost)|rede\b|conexao)/],
  ["STALE_VERSION", /\b(stale|etag|version (mismatch|conflict)|optimistic lock|desatualizad|versao antiga)/],
  ["AUTHORIZATION_ERROR", /\b(unauthori|authori[sz]ation|forbidden|denied|nao autorizad|sem permissao|negad[oa])/],
  ["RESOURCE_NOT_FOUND", /\b(not found|does not exist|no such|nao encontrad|nao existe|inexistente)/],
  ["CONFLICT", /\b(conflict|conflito|already exists|duplicate|ja existe|duplicad)/],
  ["BUSINESS_RULE", /\b(business rule|regra de negocio|not allowed|nao permitid|insufficient|insuficiente)/],
  ["VALIDATION_ERROR", /\b(valida(tion|cao)|invalid|required|malformed|obrigatori)/],
];

export function errorClassNamed(name: unknown): ErrorClass | undefined {
  const wanted = typeof name === "string" ? name.toUpperCase().replace(/[ -]/g, "_") : undefined;
  return ERROR_CLASSES.find((each) => each === wanted);
}

/** The cause of a failure whose sender named none. A status of 500 says nothing, so its text decides. */
export function classifyError(status: number | undefined, text: string): ErrorClass {
  const words = plainWords(text);
  const byWords = BY_WORDS.find(([, pattern]) => pattern.test(words))?.[0];
  const byStatus = BY_STATUS.get(status ?? Number(/^(?:http |status )?([45]\d\d)\b/.exec(words)?.[1]));
  const refines = byWords === "STALE_VERSION" || byWords === "BUSINESS_RULE";
  return (refines ? byWords : (byStatus ?? byWords)) ?? "SYSTEM_ERROR";
}
