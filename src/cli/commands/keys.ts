import { Argument, Option } from "commander";
import type { ApiKey } from "../../store/api-keys.js";
import type { Store } from "../../store/store.js";
import type { Cli } from "../cli.js";
import type { CommandDefinition } from "../command.js";
import { EXIT } from "../exit-status.js";
import { type CommonFlags, identityOf } from "../flags/common.js";
import { nonEmpty } from "../flags/values.js";
import { instant } from "../terminal/figures.js";
import { headedTable } from "../terminal/layout.js";
import { dim, type Text } from "../terminal/text.js";

const loadKeys = (): Promise<typeof import("../../store/api-keys.js")> => import("../../store/api-keys.js");

async function existingStore(cli: Cli): Promise<Store | undefined> {
  return (await (await cli.openContext("unread")).storage.memoryIfAny())?.store;
}

function keyListView(keys: readonly ApiKey[], tenant: string): Text[] {
  if (keys.length === 0) return [`The tenant "${tenant}" has no keys.`];
  const rows = keys.map((key) => [
    key.id,
    key.user,
    key.roles.join(", "),
    [key.agent && "agent", key.delegate && "delegate", key.revokedAt && "revoked"].filter(Boolean).join(", "),
    instant(key.createdAt),
    key.name ?? "",
  ]);
  return headedTable(["Key", "User", "Roles", "Notes", "Made", "Name"], rows);
}

export const keysCreate: CommandDefinition<CommonFlags & { agent?: boolean; delegate?: boolean; name?: string }> = {
  name: "keys create",
  summary: "make an API key for --tenant, --user and --role, and print it once",
  options: [
    new Option("--agent", "for a program: it can never approve, answer or settle"),
    new Option("--delegate", "it may act for other users of its tenant"),
    new Option("--name <name>", "what it is for").argParser(nonEmpty),
  ],
  async run(cli, flags) {
    const { agent = false, delegate = false, name } = flags;
    const { principalOf } = await import("../../operations/identity.js");
    const { tenant, user, roles } = principalOf(identityOf(flags));
    const { store } = await (await cli.openContext("unread")).storage.memory();
    const made = await (await loadKeys()).createKey(store, { tenant, user, roles, agent, delegate, name });
    cli.output.result(made, () => [made.key]);
    if (!cli.output.json) cli.output.note([dim(`It is shown only now. Its id is ${made.id}.`)]);
    return EXIT.done;
  },
};

export const keysList: CommandDefinition = {
  name: "keys list",
  summary: "list a tenant's keys",
  async run(cli, { tenant = "default" }) {
    const store = await existingStore(cli);
    const keys = store === undefined ? [] : await (await loadKeys()).listKeys(store, tenant);
    cli.output.result({ keys }, () => keyListView(keys, tenant));
    return EXIT.done;
  },
};

export const keysRevoke: CommandDefinition = {
  name: "keys revoke",
  summary: "revoke a key; its waiting runs write nothing",
  arguments: [new Argument("<key>", "its id, or the key itself").argParser(nonEmpty)],
  async run(cli, flags, given: string) {
    const { keyIdIn, keyNotFound, revokeKey, tenantOfKey } = await loadKeys();
    const id = keyIdIn(given) ?? given;
    const store = await existingStore(cli);
    const tenant = store && (flags.tenant ?? (await tenantOfKey(store, id)));
    if (store === undefined || tenant === undefined) throw keyNotFound();
    const key = await revokeKey(store, tenant, id);
    cli.output.result(key, () => [`Revoked ${key.id}, the key of "${key.user}" in "${key.tenant}".`]);
    return EXIT.done;
  },
};
