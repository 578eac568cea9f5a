import { DECISIONS_SOURCE, noteExposure } from "../../runs/exposure.js";
import { forbidden } from "../http/errors.js";
import type { Screen } from "./screen.js";

/** For a page and for the export. */
export const decisions: Screen = async (call, handle) => {
  const { agent, user } = call.caller;
  const query = call.query as { requester?: string };
  if (agent && (query.requester ?? user) !== user) throw forbidden("An agent can read only its own user's decisions.");
  if (agent) await noteExposure(call.service.context, { principal: call.caller }, [DECISIONS_SOURCE]);
  return handle({ ...call, query: { ...query, requester: agent ? user : query.requester, strict: true } });
};
