import { InvalidArgumentError, Option } from "commander";
import type { Identity } from "../../operations/identity.js";
import { nonEmpty, repeated } from "./values.js";

export const NAME_PLACEHOLDER = "YOUR_NAME";

export interface CommonFlags {
  file?: string;
  db?: string;
  tenant?: string;
  user?: string;
  role?: readonly string[];
  yes?: boolean;
  json?: boolean;
}

export const COMMON_OPTIONS: readonly Option[] = [
  new Option("-f, --file <file>", "the catalog (default: rumo.yaml, rumo.yml or rumo.json here)").argParser(nonEmpty),
  new Option("--db <path-or-url>", "the database (default: .rumo/rumo.db beside the catalog)").argParser(nonEmpty),
  new Option("--tenant <tenant>", 'the tenant to act in (default: "default")').argParser(nonEmpty),
  new Option("--user <user>", 'who acts (default: "local")').argParser(userName),
  new Option("--role <role>", "a role that the user holds; repeatable").argParser(repeated),
  new Option("-y, --yes", "approve the confirmations that name no role"),
  new Option("--json", "print one JSON document and nothing else"),
].map((option) => option.helpGroup("Options of every command:"));

export function identityOf(flags: CommonFlags): Identity {
  return { tenant: flags.tenant, user: flags.user, roles: flags.role };
}

/** For a command whose own flags have the names of its method's options. */
export function asOptions<Flags extends CommonFlags>(flags: Flags): Identity & Omit<Flags, keyof CommonFlags> {
  const { file: _file, db: _db, tenant: _tenant, user: _user, role: _role, yes: _yes, json: _json, ...own } = flags;
  return { ...own, ...identityOf(flags) };
}

/** The placeholder in a printed command must not end up on the record as an approver. */
function userName(value: string): string {
  if (value === NAME_PLACEHOLDER) throw new InvalidArgumentError("Put your own name in its place.");
  return nonEmpty(value);
}
