import type { Context } from "../operations/context.js";
import { secretsOf, showWithheld } from "../runs/withholding/withheld-views.js";
import type { LoadedRun } from "../store/load-run.js";
import type { Notification } from "./channels/sender.js";
import { type Destination, WEBHOOK_URL } from "./destinations.js";
import { messageOf, rolesOf } from "./message.js";
import { runLink } from "./public-url.js";
import type { Due } from "./schedule.js";

/** It is made from the run as an agent or a viewer may see it, so it holds no sensitive value. */
export async function notificationOf(
  context: Pick<Context, "catalogs" | "storage">,
  loaded: LoadedRun,
  { key }: Destination,
  due: Due,
  publicUrl: string | undefined,
): Promise<Notification> {
  const run = await showWithheld(loaded, await secretsOf(context, loaded));
  const { tenant, runId, goalId, user, status, confirmation, questions = [] } = run;
  const url = publicUrl && runLink(publicUrl, runId);
  const message = messageOf(run, due, url, Date.now());
  const about = { tenant, runId, goalId, user, status };
  const type = "run.waiting";

  if (key === WEBHOOK_URL) {
    const roles = [...new Set([...(confirmation?.roles ?? []), ...questions.flatMap(({ role }) => role ?? [])])];
    const event = { type, timestamp: run.updatedAt, data: { ...about, roles, url } };
    return { id: `${runId}_${loaded.state.position}`, message, event };
  }
  const { title, summary } = message;
  const data = { ...about, roles: rolesOf(due.asks), url, title, summary, reminder: due.isReminder };
  const position = due.asks.reduce((latest, ask) => Math.max(latest, ask.position), 0);
  const id = `${runId}_${position}_${Math.round(due.at)}_${key}`;
  return { id, message, event: { type, timestamp: new Date(due.at).toISOString(), data } };
}
