import { isJSONRPCRequest, ProtocolError, type Transport } from "@modelcontextprotocol/client";

const CONNECTION_CLOSED = -32000;
/** No server can send it, since it is no JSON. */
const CUT = Symbol("cut reply");

export function isCutReply(error: unknown): boolean {
  return error instanceof ProtocolError && error.data === CUT;
}

/** Fails a request whose stream ends with no reply, as when its server dies. The SDK would wait for the time-out. */
export function endingCutReplies(transport: Transport): Transport {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd !== undefined) return send(message, options);
    const error = { code: CONNECTION_CLOSED, message: "The connection ended before the reply", data: CUT };
    // The client ignores a second reply to a request.
    const onRequestStreamEnd = (): void => transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return send(message, { ...options, onRequestStreamEnd });
  };
  return transport;
}
