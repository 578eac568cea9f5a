import { z } from "@hono/zod-openapi";
import { REVIEW_DECISIONS, type Run, TRIGGERS } from "../../model/run.js";
import type { DriveOptions } from "../../operations/options.js";
import type { Rumo } from "../../rumo.js";
import { confirmationNamed } from "../../runtime/actions/confirm.js";
import { rolesAmong } from "../../runtime/confirmation/approvers.js";
import { loadRun } from "../../store/load-run.js";
import { type Access, requireAccess, requireConfirmer, requireSteerer } from "../auth/access.js";
import type { Caller } from "../auth/caller.js";
import { forbidden } from "../http/errors.js";
import { type Call, type Route, route } from "../http/route.js";
import { runSchema } from "../schemas/answers.js";
import { choice, factValues, name, names, reason, waitQuery } from "../schemas/requests.js";
import { withLink } from "../service.js";

/** Most runs end this soon after a decision, and then its answer says so. */
const DEFAULT_WAIT_MS = 1000;

interface Action<Body> {
  summary: string;
  description: string;
  access: Access;
  body: z.ZodType<Body>;
  /** What the runtime does not judge itself. It may narrow the body. */
  authorise?(call: Call<Body>): Promise<void>;
  perform(rumo: Rumo, runId: string, options: Body & Caller & DriveOptions): Promise<Run>;
}

function action<Body>(verb: string, { authorise, perform, ...described }: Action<Body>): Route {
  return route({
    ...described,
    operationId: `${verb}Run`,
    method: "post",
    path: `/v1/runs/{id}/${verb}`,
    query: waitQuery(DEFAULT_WAIT_MS),
    answer: runSchema,
    refusals: [404, 409],
    async handle(call) {
      const { service, caller, id, body, query } = call;
      await authorise?.(call);
      const stored = await perform(service.rumo, id, { ...body, ...caller, until: "stored" });
      return withLink(service, await service.watcher.settled(stored, query.waitMs));
    },
  });
}

/** Pins the fingerprint, so that the action reaches no other confirmation than the one that was judged. */
async function asConfirmer({ service, caller, id, body }: Call<{ fingerprint?: string | undefined }>): Promise<void> {
  const { state } = await loadRun(service.store, { tenant: caller.tenant, runId: id });
  const { request } = confirmationNamed(state, body.fingerprint);
  requireConfirmer(caller, state.principal, rolesAmong(request.confirmations));
  body.fingerprint = request.fingerprint;
}

async function asSteerer({ service, caller, id, body }: Call<{ yes?: boolean; input?: object }>): Promise<void> {
  const { state, stored } = await loadRun(service.store, { tenant: caller.tenant, runId: id });
  const asked = stored.events.flatMap((event) => (event.type === "CONFIRMATION_REQUESTED" ? event.confirmations : []));
  requireSteerer(caller, state.principal, rolesAmong(asked));
  if (body.yes) requireAccess(caller, "decide");
  // Or an approver could choose what is written, under the requester's authority, and then approve it alone.
  const { user, via } = state.principal;
  if ((body.yes || body.input !== undefined) && (caller.user !== user || caller.via !== via)) {
    throw forbidden("Only the requester can correct a run's input, or resume it with `yes`.");
  }
}

const STEERERS = "For the requester, a role that the run's confirmations name, a `reviewer` or an `admin`.";

export const actionRoutes = [
  action<{ fingerprint: string }>("approve", {
    summary: "Approve the open confirmation",
    description: "For the roles that it names. If it names none: the requester, or an `approver`.",
    access: "decide",
    body: z.strictObject({ fingerprint: name }),
    authorise: asConfirmer,
    perform: (rumo, runId, options) => rumo.approve(runId, options),
  }),
  action("reject", {
    summary: "Reject the open confirmation",
    description: "For the requester, and whoever could approve it.",
    access: "decide",
    body: z.strictObject({ fingerprint: name.optional(), reason: reason.optional() }),
    authorise: asConfirmer,
    perform: (rumo, runId, options) => rumo.reject(runId, options),
  }),
  action("answer", {
    summary: "Answer a question",
    description: "For the role that the question names, or else the requester.",
    access: "decide",
    body: z.strictObject({ answer: z.unknown(), step: name.optional() }).openapi({ required: ["answer"] }),
    perform: (rumo, runId, options) => rumo.answer(runId, options),
  }),
  action("settle", {
    summary: "Settle a review",
    description: "For a `reviewer`, and whoever could have confirmed the writes.",
    access: "decide",
    body: z.strictObject({
      decision: choice(REVIEW_DECISIONS),
      reason,
      fingerprint: name
        .describe("The review's, or with `all` the run's `reviewsFingerprint`. It is good once.")
        .optional(),
      step: name.optional(),
      item: z.int().min(0).optional(),
      all: z.boolean().optional(),
      result: z.unknown().describe("With `applied`: what the write would have answered.").optional(),
    }),
    perform: (rumo, runId, options) => rumo.settle(runId, options),
  }),
  action("resume", {
    summary: "Carry a run on",
    description: STEERERS,
    access: "act",
    body: z.strictObject({ yes: z.boolean().optional() }),
    authorise: asSteerer,
    perform: (rumo, runId, options) => rumo.resume(runId, options),
  }),
  action<{ reason?: string; yes?: never }>("cancel", {
    summary: "Cancel a run, and compensate its writes",
    description: STEERERS,
    access: "act",
    body: z.strictObject({ reason: reason.optional() }),
    authorise: asSteerer,
    perform: (rumo, runId, options) => rumo.cancel(runId, options),
  }),
  action("signal", {
    summary: "Tell a run of a change outside",
    description: `${STEERERS} Only the requester can correct the input.`,
    access: "act",
    body: z.strictObject({
      trigger: choice(TRIGGERS),
      reason: reason.optional(),
      capability: name.optional(),
      resource: z.string().optional(),
      facts: names.optional(),
      input: factValues.describe("With `USER_CORRECTION`: the corrected inputs.").optional(),
      subject: name.describe("With `AUTHORITY_CHANGED`: whose roles changed.").optional(),
      revoke: names.describe("With `AUTHORITY_CHANGED`: the roles that they lost.").optional(),
    }),
    authorise: asSteerer,
    perform: (rumo, runId, options) => rumo.signal(runId, options.trigger, options),
  }),
];
