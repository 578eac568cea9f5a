import type { Tool } from "ai";
import type { Ledger } from "../oracles/ledger.js";
import type { Answer } from "../oracles/records.js";
import { halt, pause, type Stage } from "../stage.js";
import type { Host } from "../world/host.js";
import { SETTINGS, type ToolName } from "../world/tools.js";
import type { Intent, Script } from "./script.js";
import { type Exchange, messagesOf, outputOf, type Transcript } from "./transcript.js";

export interface Request extends Intent {
  id: string;
  transcript: Transcript;
  /** The conversation has dropped old messages that this call would otherwise pass. */
  hasLostMessages: boolean;
  repeatOf: string | undefined;
}

/** Carries one conversation's calls to the governed tools. Processes crash under it, and it loses replies. */
export class Framework {
  constructor(
    private readonly stage: Stage,
    private readonly ledger: Ledger,
    private readonly tools: Record<ToolName, Tool>,
    private readonly script: Script,
  ) {}

  /** Nothing if the call was cut off. */
  async call(host: Host, request: Request): Promise<Exchange | undefined> {
    const { random, faults, note, time } = this.stage;
    const listening = new AbortController();
    const calling = this.send(host, request, listening.signal);
    if (request.tool === "lookup") return calling;
    const soon = (): number => random.between(0, random.pick([4, 24]));
    if (faults.strikes("crash")) time.after(soon(), () => host.crash());
    if (!faults.strikes("reply")) return calling;

    const how = random.pick(["lost", "given up on", "aborted"]);
    await (how === "lost" ? calling : pause(this.stage, soon()));
    if (how === "aborted") listening.abort();
    note(`reply ${how}`, this.script.name);
    return undefined;
  }

  private async send(host: Host, request: Request, abortSignal: AbortSignal): Promise<Exchange | undefined> {
    const { user, scope, passesMessages } = this.script;
    const { id, tool, amount, transcript, hasLostMessages } = request;
    const repeatOf = passesMessages ? undefined : request.repeatOf;
    const shown = passesMessages ? transcript.flat().flatMap(({ sighting }) => sighting ?? []) : [];
    const options = passesMessages ? { toolCallId: id, messages: messagesOf(transcript) } : { repeatOf };

    const reply = await host.ask(async ({ rumo }) => {
      const call =
        tool === "lookup"
          ? undefined
          : this.ledger.called({ user, scope, tool, amount, id, shown, hasLostMessages, repeatOf, host: host.name });
      abortSignal.addEventListener("abort", () => call && this.ledger.aborted(call));
      // The call's name goes as a role, which decides nothing, so that its run can be told from others.
      const governed = rumo.govern(this.tools, { user, scope, roles: call && [call.name], tools: SETTINGS })[tool];
      const execute = governed.execute as (input: unknown, options: object) => Promise<unknown>;
      const answer: Answer = await execute({ amount }, { ...options, abortSignal }).then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      const output = "value" in answer ? outputOf(answer.value) : errorOutput(answer.error);
      const wasStopped = "error" in answer && answer.error === abortSignal.reason;
      return {
        id,
        tool,
        amount,
        output,
        sighting: call && this.ledger.answered(call, wasStopped ? undefined : answer),
      };
    });
    if (reply.is === "error") halt(this.stage, reply.error);
    return reply.is === "value" ? reply.value : undefined;
  }
}

function errorOutput(error: unknown): Exchange["output"] {
  return { type: "error-text", value: String(error) };
}
