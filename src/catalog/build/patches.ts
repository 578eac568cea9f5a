import { at, formatPath, type Key, type Place } from "../place.js";
import type { Problems } from "../problems.js";
import { type CapabilityFields, capabilitySchema } from "../schema/capability.js";
import { parseShape } from "../schema/issues.js";
import { isPlainObject } from "../schema/primitives.js";
import type { Entry } from "./declarations.js";

type Fields = Readonly<Record<string, unknown>>;

/** A value as it was written, and where. */
interface Written<Value = unknown> {
  value: Value;
  place: Place;
}

type Patchable = Entry<CapabilityFields>;

/** Applies each `patch` and `merge` to the capability that it names. Later ones win. */
export function applyPatches(
  capabilities: ReadonlyMap<string, Patchable>,
  patches: readonly Patchable[],
  problems: Problems,
): void {
  for (const entry of patches) {
    const { value, place } = entry;
    const how = value.merge === undefined ? "patch" : "merge";
    const rival = (["id", "patch"] as const).find((key) => key !== how && value[key] !== undefined);
    if (rival !== undefined) {
      const hint = rival === "id" ? `\`${how}\` stands in place of \`id\`.` : "Write an entry for each.";
      problems.error("CONFLICTING_KEYS", at(place, how), `it has both \`${rival}\` and \`${how}\`.`, hint);
    }
    const id = value[how] ?? "";
    const target = capabilities.get(id);
    if (target === undefined) {
      const hint = problems.suggest(id, capabilities.keys());
      problems.error("UNKNOWN_CAPABILITY", at(place, how), `${how} names the unknown capability "${id}".`, hint);
      continue;
    }
    target.original ??= target.value;
    if (how === "patch") patch(target, entry);
    else merge(target, entry, problems);
  }
}

/** Each field replaces the capability's whole. */
function patch(target: Patchable, { value, written, place, broken }: Patchable): void {
  const changes = changesIn(value);
  const patched = new Map(target.place.patched);
  const asWritten = { ...(target.written as Fields) };
  for (const [key] of changes) {
    patched.set(key, at(place, key));
    asWritten[key] = (written as Fields)[key];
  }
  target.value = { ...target.value, ...Object.fromEntries(changes) };
  target.written = asWritten;
  target.place = { ...target.place, patched };
  target.broken ||= broken;
}

/** Only the fields that it touches are parsed again, so that a fault in another is not reported twice. */
function merge(target: Patchable, { written, place }: Patchable, problems: Problems): void {
  const before = target.written as Fields;
  const isSound = (key: string): boolean => !target.broken || before[key] === undefined || key in target.value;
  const changes = changesIn(written as Fields).filter(([key]) => isSound(key));
  const touched = new Set(changes.map(([key]) => key));
  const isTouched = ([key]: [string, unknown]): boolean => touched.has(key);

  const change = { value: Object.fromEntries(changes), place };
  const result = mergeMaps({ value: before, place: target.place }, change, [], problems);
  target.written = result.value;
  target.place = { ...target.place, patched: result.place.patched };
  const fields = Object.fromEntries(Object.entries(result.value).filter(isTouched));
  const parsed = parseShape(capabilitySchema, fields, target.place, problems);
  const kept = Object.entries(target.value).filter((field) => !isTouched(field));
  target.value = { ...Object.fromEntries(kept), ...parsed?.value };
  target.broken ||= parsed?.broken ?? true;
}

function changesIn({ id: _id, patch: _patch, merge: _merge, ...fields }: Fields): [string, unknown][] {
  return Object.entries(fields).filter(([, field]) => field !== undefined);
}

/** As JSON Merge Patch. The result's place knows which of the two wrote each key. */
function mergeMaps(base: Written<Fields>, change: Written<Fields>, path: Key[], problems: Problems): Written<Fields> {
  const fields = new Map<string, Written>();
  for (const [key, value] of Object.entries(base.value)) {
    if (value !== undefined) fields.set(key, { value, place: at(base.place, key) });
  }
  for (const [key, value] of Object.entries(change.value)) {
    const old = fields.get(key);
    const place = at(change.place, key);
    if (isPlainObject(value) && old !== undefined && isPlainObject(old.value)) {
      fields.set(key, mergeMaps({ value: old.value, place: old.place }, { value, place }, [...path, key], problems));
    } else if (value === null && !isHttpBody([...path, key])) {
      if (fields.delete(key)) continue;
      const message = `null would remove ${formatPath([...path, key])}, which it does not have.`;
      const hint = `${problems.suggest(key, fields.keys())} To send a null, write "\${null}".`;
      problems.error("UNKNOWN_KEY", place, message, hint);
    } else if (value !== undefined) {
      fields.set(key, { value, place });
    }
  }
  return {
    value: Object.fromEntries(Array.from(fields, ([key, { value }]) => [key, value])),
    place: { ...change.place, patched: new Map(Array.from(fields, ([key, { place }]) => [key, place])) },
  };
}

/** `body: null` sends nothing, whereas a request with no `body` would send its whole input. */
function isHttpBody(path: readonly Key[]): boolean {
  return /^(run|dryRun|batch\.run)\.http\.body$/.test(formatPath(path));
}
