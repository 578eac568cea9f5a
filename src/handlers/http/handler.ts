import type { HttpHandler } from "../../model/handler.js";
import type { Attempt } from "../attempt.js";
import { Renderer } from "../render.js";
import type { Services } from "../services/services.js";
import { Conversation } from "./conversation.js";
import { saysThereIsMore } from "./more-pages.js";
import { Pager } from "./paging.js";
import { buildRequest } from "./request.js";
import type { Transport } from "./transport.js";

export async function callHttp(
  handler: HttpHandler,
  attempt: Attempt,
  transport: Transport,
  services: Services,
): Promise<unknown> {
  const renderer = new Renderer(attempt);
  const service = handler.service === undefined ? undefined : services.get(handler.service);
  const request = buildRequest(handler, service, attempt, renderer);
  const credentials = service && services.credentialsFor(service, attempt, renderer);
  const conversation = new Conversation(handler, attempt, transport, request.url.origin, credentials);
  if (handler.next || handler.items !== undefined) {
    return new Pager(handler, attempt, conversation).collect(request);
  }
  const page = await conversation.fetch(request);
  attempt.response = page.response;
  attempt.hasMore =
    !attempt.call.write && handler.next !== false && (handler.paged !== undefined || saysThereIsMore(page));
  return page.result;
}
