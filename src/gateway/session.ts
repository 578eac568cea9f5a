import type { InputRequiredResult } from "@modelcontextprotocol/server";
import type { ToolNotice } from "../calls/notice.js";
import type { CallContext } from "../calls/tool-call.js";
import type { Principal } from "../model/principal.js";
import type { ClientRequest } from "./client-request.js";
import type { Questions } from "./questions.js";

/** One client of the gateway: a connection on stdio, or one request over HTTP. */
export interface Session {
  context: CallContext;
  /** Always an agent. Nothing that the client sends can change it. */
  principal: Principal;
  /** It is offered only reads. */
  isReadOnly?: boolean;
  /** Present where the client's user may be asked to confirm. */
  questions?: Questions;
  /** It may hold the call back, to ask the client for something first. */
  beforeCall?(request: ClientRequest): Promise<InputRequiredResult | undefined>;
  /** Hears of each notice, with all that the model is not told. */
  onNotice?(notice: ToolNotice): void;
}
