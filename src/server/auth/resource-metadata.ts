import { HttpError } from "../http/errors.js";

/** The routes that MCP clients sign in to. */
const MCP_PATHS = ["/v1/mcp", "/v1/gateway"];
const WELL_KNOWN = "/.well-known/oauth-protected-resource";

interface Resource {
  publicUrl: string;
  /** Absent if the service takes only its own keys. Then there is nowhere to sign in. */
  issuer: string | undefined;
}

/** The document of RFC 9728 that this path holds, if any. It tells a client where to get a token. */
export function resourceMetadata({ publicUrl, issuer }: Resource, path: string): object | undefined {
  // Behind a proxy the public URL may have a path, which the standard puts after the well-known name.
  const base = new URL(publicUrl).pathname.replace(/\/$/, "");
  const route = ["", ...MCP_PATHS].find((each) => [WELL_KNOWN + each, WELL_KNOWN + base + each].includes(path));
  if (issuer === undefined || route === undefined) return undefined;
  return {
    resource: publicUrl + route,
    resource_name: "Rumo",
    authorization_servers: [issuer],
    bearer_methods_supported: ["header"],
  };
}

/** The same error, but a 401 of an MCP route also says where its metadata is. */
export function withChallenge(error: unknown, { publicUrl, issuer }: Resource, path: string): unknown {
  if (!(error instanceof HttpError) || error.status !== 401 || issuer === undefined || !MCP_PATHS.includes(path))
    return error;
  const challenge = `${error.headers["www-authenticate"]}, resource_metadata="${publicUrl}${WELL_KNOWN}${path}"`;
  return new HttpError(401, error.code, error.message, { "www-authenticate": challenge });
}
