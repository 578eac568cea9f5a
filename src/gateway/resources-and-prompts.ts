import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, UriTemplate } from "@modelcontextprotocol/server";
import type { Upstream } from "../calls/servers/upstream.js";
import type { Relay } from "../handlers/mcp/link-request.js";
import { isRecord } from "../model/facts.js";
import { type Fields, gather, pass } from "./passing.js";

type Feature = "resources" | "prompts" | "completions";
type Answer = (upstreams: readonly Upstream[], params: Fields, relay: Relay) => Promise<Fields>;

/** The requests that change nothing and so are passed on unjudged, by the capability that they belong to. */
export const PASSED_ON = {
  resources: {
    "resources/list": listOf("resources/list", "resources"),
    "resources/templates/list": listOf("resources/templates/list", "resourceTemplates"),
    "resources/read": async (upstreams, params, relay) =>
      pass(await ownerOfResource(upstreams, String(params.uri)), "resources/read", params, relay),
  },
  prompts: {
    "prompts/list": async (upstreams) => ({ prompts: (await promptsOf(upstreams)).map(({ entry }) => entry) }),
    "prompts/get": async (upstreams, params, relay) => {
      const { upstream, name } = await ownerOfPrompt(upstreams, String(params.name));
      return pass(upstream, "prompts/get", { ...params, name }, relay);
    },
  },
  completions: {
    "completion/complete": async (upstreams, params, relay) => {
      const ref = isRecord(params.ref) ? params.ref : {};
      const { upstream, ...named } =
        ref.type === "ref/prompt"
          ? await ownerOfPrompt(upstreams, String(ref.name))
          : { upstream: await ownerOfResource(upstreams, String(ref.uri)) };
      if (having([upstream], "completions").length === 0) return { completion: { values: [] } };
      return pass(upstream, "completion/complete", { ...params, ref: { ...ref, ...named } }, relay);
    },
  },
} satisfies Record<Feature, Record<string, Answer>> as Record<Feature, Record<string, Answer>>;

export function having(upstreams: readonly Upstream[], feature: Feature): Upstream[] {
  return upstreams.filter(({ client }) => client?.getServerCapabilities()?.[feature] !== undefined);
}

function listOf(method: string, field: string): Answer {
  return async (upstreams) => ({
    [field]: (await gather(having(upstreams, "resources"), method, field)).map(({ entry }) => entry),
  });
}

/** A prompt has its server's prefix, as a tool does. */
async function promptsOf(upstreams: readonly Upstream[]): Promise<{ upstream: Upstream; entry: Fields }[]> {
  const listed = await gather(having(upstreams, "prompts"), "prompts/list", "prompts");
  return listed.map(({ upstream, entry }) => ({
    upstream,
    entry: { ...entry, name: prefixOf(upstream) + entry.name },
  }));
}

async function ownerOfPrompt(
  upstreams: readonly Upstream[],
  name: string,
): Promise<{ upstream: Upstream; name: string }> {
  const candidates = having(upstreams, "prompts").filter((each) => name.startsWith(prefixOf(each)));
  const upstream =
    candidates.length > 1
      ? (await promptsOf(candidates)).find(({ entry }) => entry.name === name)?.upstream
      : candidates[0];
  if (upstream === undefined) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Prompt ${name} not found`);
  return { upstream, name: name.slice(prefixOf(upstream).length) };
}

/** The first server that lists it, or has a template for it, or else has anything of its scheme: a tool may link to one. */
async function ownerOfResource(upstreams: readonly Upstream[], uri: string): Promise<Upstream> {
  const candidates = having(upstreams, "resources");
  const [only, another] = candidates;
  if (only !== undefined && another === undefined) return only;
  const [resources, templates] = await Promise.all([
    gather(candidates, "resources/list", "resources"),
    gather(candidates, "resources/templates/list", "resourceTemplates"),
  ]);
  const schemeOf = (text: unknown): string | undefined => String(text).split(":")[0];
  const found =
    resources.find(({ entry }) => entry.uri === uri) ??
    templates.find(({ entry }) => fits(String(entry.uriTemplate), uri)) ??
    [...resources, ...templates].find(({ entry }) => schemeOf(entry.uri ?? entry.uriTemplate) === schemeOf(uri));
  if (found === undefined) throw new ResourceNotFoundError(uri);
  return found.upstream;
}

function fits(template: string, uri: string): boolean {
  try {
    return template === uri || new UriTemplate(template).match(uri) !== null;
  } catch {
    return false;
  }
}

function prefixOf({ server }: Upstream): string {
  return server.prefix ?? "";
}
