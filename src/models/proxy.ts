import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";
import { UserError } from "../support/errors.js";

export interface ProxyServer {
  /** It may hold a password. */
  url: URL;
  /** Where it was set, which is how messages name it. */
  variable: string;
  /** `user:password` as they are sent. */
  login: string;
}

/** The proxy that the environment gives for an address. One on another machine never gets what is meant for this one. */
export function proxyFor(target: URL, env: NodeJS.ProcessEnv): ProxyServer | undefined {
  const scheme = target.protocol.slice(0, -1);
  const variable = [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`].find((name) => env[name]?.trim());
  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (!variable || exceptions.some((entry) => covers(entry, target))) return undefined;
  const text = env[variable]?.trim() ?? "";
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  const login = url && /^https?:$/.test(url.protocol) ? loginOf(url) : undefined;
  if (isLocal(target) && !(url && isLocal(url))) return undefined;
  if (url && login !== undefined) return { url, variable, login };
  throw new UserError("BAD_BASE_URL", `${variable} does not hold the address of an HTTP proxy.`, {
    remedy: `Set ${variable} to a URL such as http://user:password@proxy:3128, with the password percent-encoded.`,
  });
}

/** HTTPS goes through a tunnel, so the proxy sees only the server's name. The signal also ends the wait for that. */
export async function agentFor(proxy: ProxyServer, target: URL, signal?: AbortSignal): Promise<Agent> {
  if (target.protocol === "https:")
    return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy.url, { signal });
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy.url, { signal });
}

function loginOf({ username, password }: URL): string | undefined {
  try {
    return decodeURIComponent(`${username}:${password}`);
  } catch {
    return undefined;
  }
}

function isLocal(url: URL): boolean {
  return ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"].some((entry) => covers(entry, url));
}

/** As curl reads an entry: a name covers its subdomains, and an address may be a range. It may also name a port. */
function covers(entry: string, target: URL): boolean {
  const [, name = entry, port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (target.port || (target.protocol === "https:" ? "443" : "80"))) return false;
  if (name === "*") return true;
  const host = target.hostname.replace(/^\[|[\].]$/g, "");
  const version = isIP(host);
  if (!version) return `.${host}`.endsWith(`.${name.replace(/^\*?\./, "")}`);
  const [family, width] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, address = "", bits = width] = /^([^/]+)(?:\/(\d+))?$/.exec(name) ?? [];
  if (isIP(address) !== version || Number(bits) > width) return false;
  const range = new BlockList();
  range.addSubnet(address, Number(bits), family);
  return range.check(host, family);
}
