import { nearest } from "../../model/nearest.js";

/** Words with which a key asks for something, by what would go wrong if it were passed over. */
const REQUESTS = {
  order: "depends dependency dependencies deps after before needs requires wait next delay schedule",
  values: "input inputs args arguments params parameters with body payload data values query options",
  condition: "when if unless condition conditions precondition preconditions guard skip enabled disabled",
  repetition: "each foreach loop repeat retry retries fallback error failure compensation rollback steps",
  rehearsal: "dry dryrun simulate simulation preview sandbox mode",
  handler: "capabilities run handler url command",
  identity: "tenant user role roles principal",
  limits: "confirm confirmation policy policies constraints limits bounds max min deadline timeout",
};
const REQUEST_WORDS = new Set(Object.values(REQUESTS).flatMap((words) => words.split(" ")));

/** Whether a key that Rumo does not know is only a remark, such as `reason`, and no slip for one that it does. */
export function isRemark(key: string, value: unknown, known: readonly string[]): boolean {
  const isEmpty = value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
  if (isEmpty) return true;
  const words = key
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}]+/u);
  const meaningful = known.filter((name) => name !== "description");
  return !words.some((word) => REQUEST_WORDS.has(word)) && nearest(key, meaningful) === undefined;
}
