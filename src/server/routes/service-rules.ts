import { callOperations } from "../../calls/operations.js";
import { isRecord } from "../../model/facts.js";
import { mayRevoke } from "../../model/grant.js";
import { stringifyJson } from "../../model/json.js";
import { ADMIN, APPROVER } from "../../model/principal.js";
import type { WorkerSpec } from "../../model/worker.js";
import { perform } from "../../operations/operation.js";
import { confirmationNamed } from "../../runtime/actions/confirm.js";
import { rolesAmong } from "../../runtime/confirmation/approvers.js";
import { loadRun } from "../../store/load-run.js";
import { planElsewhere } from "../../worker-gates/elsewhere.js";
import { requireConfirmer, requireSteerer } from "../auth/access.js";
import type { Caller } from "../auth/caller.js";
import { forbidden } from "../http/errors.js";
import { JSON_HEADERS, Reply } from "../http/reply.js";
import type { Call } from "../http/route.js";

export type Values = Record<string, unknown>;

interface ServiceRule {
  /** Refuses the request, or gives the fields to perform it with. */
  narrow?(call: Call, given: Values): Values | Promise<Values>;
  /** Answers in place of the operation's handler. */
  answer?(call: Call, fields: Values): unknown;
}

/** What the service adds to some operations, since it does not take its callers on trust as the library does. */
export const SERVICE_RULES: Readonly<Record<string, ServiceRule>> = {
  approve: { narrow: asConfirmer },
  reject: { narrow: asConfirmer },
  revokeGrant: { narrow: asRevoker },
  resume: { narrow: asSteerer },
  cancel: { narrow: asSteerer },
  signal: { narrow: asSteerer },
  // The caller's tool is given the notice's `input`, so a long number in it must stay a number.
  call: {
    async answer({ service, context }, fields) {
      const notice = await perform(callOperations.call, service.context, { ...fields, signal: context.req.raw.signal });
      return new Reply(stringifyJson(notice), 200, JSON_HEADERS);
    },
  },
  "learn.send": {
    narrow: ({ caller }, { events }) => ({ events: (events as unknown[]).map((event) => attributed(event, caller)) }),
  },
  // It scans, and needs the catalog too.
  "learn.analyze": {
    answer: ({ service, caller }, fields) => service.scanner.scan("analyze", { ...fields, tenant: caller.tenant }),
  },
  "agents.plan": { answer: (_call, { spec }) => planElsewhere(spec as WorkerSpec) },
};

/** Pins the fingerprint, so that the action reaches no other confirmation than the one that was judged. */
async function asConfirmer({ service, caller, id }: Call, given: Values): Promise<Values> {
  const { state } = await loadRun(service.store, { tenant: caller.tenant, runId: id });
  const { request } = confirmationNamed(state, given.fingerprint as string | undefined);
  requireConfirmer(caller, state.principal, rolesAmong(request.confirmations));
  return { ...given, fingerprint: request.fingerprint };
}

async function asRevoker({ service, caller, id }: Call, given: Values): Promise<Values> {
  const grant = await service.store.grants.find(caller.tenant, id);
  if (grant === undefined || mayRevoke(caller, grant.by.user, grant.requester.user)) return given;
  throw forbidden(
    `Only its giver, its requester, or someone with the role "${APPROVER}" or "${ADMIN}" can revoke a grant.`,
  );
}

async function asSteerer({ service, caller, id }: Call, given: Values): Promise<Values> {
  const { state } = await loadRun(service.store, { tenant: caller.tenant, runId: id });
  const asked = state.landmarks.flatMap(({ event }) =>
    event.type === "CONFIRMATION_REQUESTED" ? event.confirmations : [],
  );
  requireSteerer(caller, state.principal, rolesAmong(asked));
  // Or an approver could choose what is written, under the requester's authority, and then approve it alone.
  const { user, via } = state.principal;
  if ((given.yes || given.input !== undefined) && (caller.user !== user || caller.via !== via)) {
    throw forbidden("Only the requester can correct a run's input, or resume it with `yes`.");
  }
  return given;
}

/** Evidence is weighed by its number of users, so one credential must not pass for many. */
function attributed(event: unknown, caller: Caller): unknown {
  if (!isRecord(event)) return event;
  const userId = event.userId || caller.user;
  if (userId !== caller.user && !caller.delegate && !caller.roles.includes(ADMIN)) {
    throw forbidden(`Only a key made with --delegate, or the role "${ADMIN}", can send another user's events.`);
  }
  return { ...event, userId };
}
