import type { RunEvent } from "../model/events.js";
import type { TimelineEntry } from "../model/timeline.js";
import type { Context } from "../operations/context.js";
import type { Identity } from "../operations/identity.js";
import { viewTimeline } from "../runtime/view/timeline.js";
import { ValueReader } from "../runtime/view/values.js";
import type { LoadedRun } from "../store/load-run.js";
import { loadNamedRun } from "./reading.js";
import { secretsOf } from "./withholding/withheld-views.js";

export async function timelineOf(
  context: Context,
  loaded: LoadedRun,
  events: readonly RunEvent[],
): Promise<TimelineEntry[]> {
  const { state, vault } = loaded;
  const secrets = await secretsOf(context, loaded);
  return viewTimeline(state, events, new ValueReader(vault), (fact) => secrets.hidesFact(fact));
}

export async function timeline(
  context: Context,
  runId: string,
  identity: Identity,
): Promise<{ timeline: TimelineEntry[] }> {
  const loaded = await loadNamedRun(context, runId, identity);
  return { timeline: await timelineOf(context, loaded, await loaded.story()) };
}
