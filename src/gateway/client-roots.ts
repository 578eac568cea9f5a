import { type InputRequiredResult, inputRequired, inputResponse, type Server } from "@modelcontextprotocol/server";
import { Roots } from "../calls/servers/roots.js";
import type { Root } from "../handlers/mcp/link-request.js";
import { type ClientRequest, capabilitiesOf } from "./client-request.js";

const ANSWER_MS = 10_000;
const ASKED = "roots";

/** Gets a client's roots, in the way of its protocol revision, before any call that could depend on them. */
export class ClientRoots {
  readonly roots = new Roots();
  /** Resolves once no change of the roots is under way. */
  #settled: Promise<void> = Promise.resolve();

  /** A client of 2025 is asked once it is ready, and again whenever it says that they have changed. */
  follow(server: Server): void {
    const ask = (): void => {
      if (server.getClientCapabilities()?.roots === undefined) return;
      const asked = server.listRoots(undefined, { timeout: ANSWER_MS });
      this.#take(
        asked.then(
          ({ roots }) => roots,
          () => this.roots.current ?? [],
        ),
      );
    };
    server.oninitialized = ask;
    server.setNotificationHandler("notifications/roots/list_changed", ask);
  }

  /** A client of 2026 can be asked only in reply to a call, which it then makes again. */
  async beforeCall(request: ClientRequest): Promise<InputRequiredResult | undefined> {
    const { era, mcpReq } = request;
    if (era === "modern" && this.roots.current === undefined && capabilitiesOf(request).roots !== undefined) {
      if (mcpReq.requestState() !== ASKED)
        return inputRequired({ inputRequests: { [ASKED]: inputRequired.listRoots() }, requestState: ASKED });
      const answer = inputResponse(mcpReq.inputResponses, ASKED);
      this.#take(Promise.resolve(answer.kind === "roots" ? answer.roots : []));
    }
    await this.#settled;
    return undefined;
  }

  #take(answer: Promise<readonly Root[]>): void {
    this.#settled = this.#settled.then(async () => this.roots.set(await answer));
  }
}
