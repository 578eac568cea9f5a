import { wordsOf } from "../names.js";
import { PLACEHOLDER } from "./parameters.js";

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** These name a change wherever they stand in a name. */
const CHANGES = setOf(`
  delete remove destroy purge erase wipe clear flush logout logoff signout send resend reset revoke cancel create add
  update modify rename insert upsert save submit approve reject accept decline confirm enable disable activate
  deactivate reactivate suspend terminate kill restart reboot shutdown subscribe unsubscribe unlock unblock unban unlink
  unarchive unpublish unfollow unassign regenerate rotate renew invalidate execute redeem withdraw
  uninstall unregister deregister detach
`);
/** These are often nouns, so they count only as an operationId's first word. */
const LEADING_CHANGES = setOf(`
  set start stop pause resume close reopen archive restore publish trigger run deploy merge move transfer refund charge
  pay invite assign lock block ban mark toggle edit change upload sync register void drop kick join leave grant refresh
  place empty build
`);
/** And these only as the verb of a method such as /views.open. */
const METHOD_CHANGES = setOf("open push share install post put write copy import complete finish exchange");
const READ_VERBS = setOf(`
  get list search find fetch read retrieve show view describe query lookup resolve check count download preview estimate
  validate is has can should
`);
/** At a name's end, these make it that of a report on a change. */
const REPORTS = setOf(`
  status state history log logs info details result results options settings reasons quota statistics stats summary
  report progress eligibility requests date time feed events
`);

/** The word by which a GET's name says that it changes something. The name is its `operationId`, or its path's end. */
export function changeNamedBy(operationId: unknown, path: string): string | undefined {
  const [action] = wordsIn(/[#?&]Action=(?:Batch)?(\w+)/.exec(path)?.[1] ?? "");
  // A service that takes its action in the query sends every one by GET.
  if (action !== undefined) return READ_VERBS.has(action) ? undefined : action;
  const method = wordsIn(/\w\.(\w+)$/.exec(path)?.[1] ?? "");
  const [methodVerb = ""] = method;
  if ((LEADING_CHANGES.has(methodVerb) || METHOD_CHANGES.has(methodVerb)) && !isReading(method)) return methodVerb;

  const segments = path.replace(PLACEHOLDER, "").split(/[/:]/).map(wordsIn);
  const inPath = segments.flat();
  const name = wordsIn(typeof operationId === "string" ? operationId : "");
  // Generators add the method to a name, as in getLogout and logout_logout_get, and it then says nothing.
  const isGenerated = name.every((word) => ["get", "by", ...wordsIn(path)].includes(word));
  const words = isGenerated && name.includes("get") ? [] : name;
  const [first = ""] = words;
  // deleteList and clearHistory are changes whatever follows.
  if (CHANGES.has(first)) return first;
  const ending = segments.findLast((segment) => segment.length > 0) ?? [];
  // In getUserDelete at /users/{id}/delete, `get` is the method.
  const last = words.at(-1) ?? "";
  if (first === "get" && CHANGES.has(last) && ending.join(" ") === last) return last;
  if (isReading(words)) return undefined;
  // In runDetails under /runs, it is the resource.
  if (LEADING_CHANGES.has(first) && !inPath.includes(`${first}s`)) return first;
  return [...words, ...(isReading(ending) ? [] : ending)].find((word) => CHANGES.has(word));
}

function isReading(words: readonly string[]): boolean {
  return words.some((word) => READ_VERBS.has(word)) || REPORTS.has(words.at(-1) ?? "");
}

function wordsIn(text: string): string[] {
  const joined = wordsOf(text)
    .join(" ")
    .replace(/\b(log|sign) (out|off)\b|\b(add) (ons?)\b/g, "$1$2$3$4")
    .replace(/ using get( \d+)?$|(?<=^mark.*) read$/, "");
  return joined === "" ? [] : joined.split(" ");
}
