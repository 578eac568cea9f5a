import { DEFAULT_TENANT } from "../model/principal.js";
import type { Context } from "../operations/context.js";
import { identityFields, tenantOf } from "../operations/identity.js";
import { checkedOptions } from "../operations/methods.js";
import type { LearningContext } from "./advisers.js";
import { EventBuffer } from "./events/buffer.js";
import type { AgentOperationalEvent } from "./events/event.js";
import { exportFields, type LearnExportOptions } from "./options.js";

/** The methods of task memory that return no promise, and so are no operations. */
export interface Recording {
  /**
   * Returns at once and never throws: the event is stored in the background, under its own `tenantId`
   * unless one is given here. False if it could not be taken. Whatever is not kept is counted in the report.
   * @example rumo.learn.record({ eventId, conversationId, eventType: "MESSAGE_RECEIVED", timestamp });
   */
  record(event: AgentOperationalEvent, options?: { tenant?: string }): boolean;
  /**
   * The text of a file of the redacted events, in pieces.
   * @example for await (const text of rumo.learn.export({ format: "csv" })) file.write(text);
   */
  export(options?: LearnExportOptions): AsyncIterable<string>;
}

/** A program that never records loads no task memory. */
const taskMemory = () => import("./task-memory.js");

export function recordedEvents(context: Pick<Context, "catalogs" | "storage" | "report">): EventBuffer {
  return new EventBuffer(
    async (tenant, recorded) => (await taskMemory()).storeRecorded(context, tenant, recorded),
    (error) => context.report(error, { tenant: DEFAULT_TENANT, runId: "(task memory)" }),
  );
}

export function recordingOf(context: LearningContext): Recording {
  async function* exported(options: LearnExportOptions): AsyncIterable<string> {
    yield* (await taskMemory()).exportTasks(context, options);
  }
  return {
    record(event, options) {
      try {
        return context.recorded.add(tenantOf({ tenant: options?.tenant ?? event.tenantId }), event);
      } catch {
        return context.recorded.add(DEFAULT_TENANT, undefined);
      }
    },
    export: (options) => exported(checkedOptions("export", options, { ...identityFields, ...exportFields })),
  };
}
