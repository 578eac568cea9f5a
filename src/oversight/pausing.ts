import { randomUUID } from "node:crypto";
import { matchesGlob } from "../catalog/glob.js";
import { isListedTool } from "../catalog/tool-rules.js";
import { isLeftToAnother } from "../engines/wrong-catalog.js";
import { isWrite } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import type { Pause } from "../model/pause.js";
import { ADMIN, type Principal } from "../model/principal.js";
import type { RunStatus } from "../model/run.js";
import type { Context } from "../operations/context.js";
import { type Identity, invalidOption, principalOf, tenantOf } from "../operations/identity.js";
import { resume } from "../runs/acting.js";
import type { DriveOptions } from "../runs/options.js";
import { forbidden, requirePerson } from "../runtime/actions/confirm.js";
import { withoutAbsent } from "../runtime/view/values.js";
import { describeLocation } from "../store/open.js";
import type { LiftedPause } from "../store/rule-memory.js";

/** Each is read before every write. */
const MOST_PAUSES = 100;

interface Which {
  capability?: string | undefined;
  requester?: string | undefined;
}

export async function listPauses(
  { storage }: Context,
  options: Identity & { all?: boolean | undefined },
): Promise<{ pauses: Pause[]; lifted?: LiftedPause[] }> {
  const tenant = tenantOf(options);
  const kept = (await storage.memoryIfAny())?.store.pauses;
  const pauses = (await kept?.list(tenant)) ?? [];
  return options.all ? { pauses, lifted: (await kept?.lifted(tenant)) ?? [] } : { pauses };
}

export async function pause(
  { storage, catalogs }: Context,
  options: Identity & Which & { reason: string },
): Promise<{ pauses: Pause[]; warning?: string }> {
  const { tenant, user } = asAdmin(options, "pause writes");
  const { reason, capability, requester } = options;
  if (reason.trim() === "") throw invalidOption("reason", "must say why, for the record");
  const { store } = await storage.memory();
  const inForce = await store.pauses.list(tenant);
  // Stopping everything is never refused.
  if (inForce.length >= MOST_PAUSES && (capability ?? requester) !== undefined) {
    throw new RumoError(
      "conflict",
      "TOO_MANY_PAUSES",
      `${MOST_PAUSES} pauses are in force. Lift some, or pause everything.`,
    );
  }
  if (!inForce.some((other) => isFor(other, options) && other.reason === reason && other.by === user)) {
    const made = { id: randomUUID(), reason, capability, requester, by: user, at: new Date().toISOString() };
    await store.pauses.add(tenant, withoutAbsent(made));
  }
  const isUnused = (await store.list(tenant, { limit: 1 })).runs.length === 0;
  const warning =
    (capability === undefined ? undefined : doubtAbout(capability, catalogs.inForceIfAny?.catalog)) ??
    (isUnused ? `The tenant "${tenant}" has no runs in ${describeLocation(storage.db)}. Are both right?` : undefined);
  return withoutAbsent({ pauses: await store.pauses.list(tenant), warning });
}

/** No error, since a program may govern a tool that the catalog does not list. */
function doubtAbout(glob: string, catalog: Catalog | undefined): string | undefined {
  if (
    catalog === undefined ||
    isListedTool(
      catalog.tools.map(({ id }) => id),
      glob,
    )
  )
    return undefined;
  if ([...catalog.capabilities.values()].some((each) => isWrite(each) && matchesGlob(glob, each.id))) return undefined;
  return `"${glob}" matches no write that the catalog lists. Unless a tool has such a name, this pause stops nothing.`;
}

/** How far a run that waited for a pause has come. It has a `problem` if it could not be carried on. */
export type CarriedOn = { runId: string; status: RunStatus } | { runId: string; problem: string };

export interface Unpaused {
  pauses: Pause[];
  lifted: Pause[];
  /** They waited for a pause, and are due again. */
  runs: string[];
  /** Those of them that this process took up. */
  carried: CarriedOn[];
}

export async function unpause(
  context: Context,
  options: Identity & Which & DriveOptions & { id?: string | undefined; resume?: boolean | undefined },
): Promise<Unpaused> {
  const { tenant, user } = asAdmin(options, "lift a pause");
  const { store } = await context.storage.memory();
  const { id, capability, requester } = options;
  const isNamed = (capability ?? requester) !== undefined;
  const lifted = (await store.pauses.list(tenant)).filter(
    (each) => (id ?? each.id) === each.id && (!isNamed || isFor(each, options)),
  );
  if (lifted.length === 0 && (isNamed || id !== undefined))
    throw new RumoError("notFound", "PAUSE_NOT_FOUND", "No pause in force is just that one, so none was lifted.");
  const lifting = { by: user, at: new Date().toISOString() };
  const runs = await store.pauses.lift(
    tenant,
    lifted.map((each) => ({ ...each, lifted: lifting })),
  );
  // A service finds them by itself, and queues them.
  const resumes = options.resume !== false && !context.watchesCatalog && context.catalogs.inForceIfAny !== undefined;
  const carryOn = (runId: string): Promise<CarriedOn | []> =>
    resume(context, runId, { tenant, until: options.until }).then(
      ({ status }) => ({ runId, status }),
      (error: unknown) => (isLeftToAnother(error) ? [] : { runId, problem: messageOf(error) }),
    );
  const carried = resumes ? (await Promise.all(runs.map(carryOn))).flat() : [];
  return { pauses: await store.pauses.list(tenant), lifted, runs, carried };
}

function isFor({ capability, requester }: Pause, which: Which): boolean {
  return capability === which.capability && requester === which.requester;
}

function asAdmin(identity: Identity, verb: string): Principal {
  const principal = principalOf(identity);
  requirePerson(principal, verb);
  if (!principal.roles.includes(ADMIN)) throw forbidden(`Only someone with the role "${ADMIN}" can ${verb}.`);
  return principal;
}
