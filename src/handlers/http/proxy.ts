import { httpUrlOf } from "../../model/url.js";
import { unsent } from "../call-error.js";
import { percentDecoded } from "../scrub.js";

/** The proxy that the process's environment names for this URL, if any. */
export function proxyFor(url: URL): URL | undefined {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  if (setting(name) === "") return undefined;
  const exceptions = setting("NO_PROXY").toLowerCase();
  if (exceptions.split(/[\s,]+/).some((entry) => covers(entry, url))) return undefined;
  const proxy = addressIn(name);
  if (proxy === undefined) throw unsent(`The proxy in ${name} is not an http or https URL`, "SYSTEM_ERROR");
  return proxy;
}

/** What a proxy's error page could quote of its own credentials. */
export function proxyCredentials(): string[] {
  return [addressIn("HTTP_PROXY"), addressIn("HTTPS_PROXY")].flatMap((proxy) => {
    if (!proxy?.username && !proxy?.password) return [];
    const [user, password] = [percentDecoded(proxy.username), percentDecoded(proxy.password)];
    return [password || user, `${user}:${password}`];
  });
}

function setting(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || "").trim();
}

function addressIn(name: string): URL | undefined {
  const text = setting(name);
  const url = text === "" ? undefined : httpUrlOf(text.includes("://") ? text : `http://${text}`);
  if (url === undefined) return undefined;
  // The agents decode both, and would throw at a stray `%`.
  url.username = encodeURIComponent(percentDecoded(url.username));
  url.password = encodeURIComponent(percentDecoded(url.password));
  return url;
}

/** As in curl, a name covers its subdomains, and an address may have a prefix length. Either may have a port. */
function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const [, named = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const bare = (host: string): string => host.replace(/^\*?\.|\.$|[[\]]/g, "");
  const [host, pattern] = [bare(url.hostname), bare(named)];
  const { BlockList, isIP } = process.getBuiltinModule("node:net");
  if (isIP(host) === 0) return pattern !== "" && (host === pattern || host.endsWith(`.${pattern}`));

  const [family, allBits] = isIP(host) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, network = "", bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(pattern) ?? [];
  if (isIP(network) !== isIP(host) || Number(bits) > allBits) return false;
  const subnet = new BlockList();
  subnet.addSubnet(network, Number(bits), family);
  return subnet.check(host, family);
}
