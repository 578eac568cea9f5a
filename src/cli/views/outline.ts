import { figure } from "../terminal/figures.js";
import { toJson } from "../terminal/json.js";
import { indent, table } from "../terminal/layout.js";
import { bold, dim, type Text } from "../terminal/text.js";

function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function leafText(value: unknown): Text {
  if (typeof value === "number") return figure(Number(value.toFixed(3)));
  if (typeof value === "string") return value;
  return value === null || value === undefined || typeof value === "object" ? dim("none") : toJson(value);
}

/** Any data as an indented list, under the names that `--json` uses. */
export function outlineView(data: object): Text[] {
  const entries = Object.entries(data);
  const leaves = entries.filter(([, value]) => !isNested(value));
  return [
    ...table(leaves.map(([name, value]) => [name, leafText(value)])),
    ...entries.flatMap(([name, value]) => (isNested(value) ? [bold(name), ...indent(outlineView(value))] : [])),
  ];
}
