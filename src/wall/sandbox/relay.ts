import http, { type IncomingMessage, type Server } from "node:http";
import https from "node:https";
import { connect, isIP, type Socket } from "node:net";
import querystring from "node:querystring";
import { type Duplex, pipeline } from "node:stream";

const MOST_REFUSED = 20;

/** `host:port`, which is all that a relay tells addresses apart by. */
export function endpointOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === "https:" ? 443 : 80);
}

export function isLocal({ hostname }: URL): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
}

/** An HTTP proxy that leads to `addresses` alone, through the user's own proxy where there is one.
 * It does not look into a tunnel. The caller makes it listen. */
export function relayTo(
  addresses: URL[],
  proxyFor: (address: URL) => URL | undefined,
): { server: Server; refused: Set<string> } {
  const allowed = new Map(addresses.map((address) => [endpointOf(address), address]));
  const proxies = new Map(addresses.map((address) => [address, proxyFor(address)]));
  const refused = new Set<string>();
  function admit(target: string): URL | undefined {
    const endpoint = URL.canParse(target) ? endpointOf(new URL(target)) : undefined;
    if (endpoint && !allowed.has(endpoint) && refused.size < MOST_REFUSED) refused.add(endpoint.slice(0, 100));
    return allowed.get(endpoint ?? "");
  }

  const server = http.createServer({ requestTimeout: 0 }, (request, response) => {
    const address = request.url?.startsWith("http://") ? admit(request.url) : undefined;
    if (!address) return void response.writeHead(403).end();
    const onward = forward(request, new URL(request.url ?? ""), proxies.get(address));
    onward.on("response", (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.rawHeaders).flushHeaders();
      pipeline(reply, response, () => {});
    });
    onward.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  });
  server.on("connect", (request: IncomingMessage, client: Duplex, head: Buffer) => {
    const refuse = (status: number) => client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n`);
    client.on("error", () => {});
    const address = admit(`https://${request.url}`);
    if (!address) return void refuse(403);
    const gone = new AbortController();
    client.on("close", () => gone.abort());
    tunnel(address, proxies.get(address), gone.signal).then(
      (far) => {
        client.write("HTTP/1.1 200 OK\r\n\r\n");
        far.write(head);
        pipeline(client, far, client, () => far.destroy());
      },
      () => refuse(502),
    );
  });
  return { server, refused };
}

function forward({ method, headers }: IncomingMessage, url: URL, proxy: URL | undefined) {
  const options = { method, headers: { ...headers, host: url.host } };
  return proxy ? askProxy(proxy, { ...options, path: url.href }) : http.request(url, { ...options, agent: false });
}

function tunnel(address: URL, proxy: URL | undefined, signal: AbortSignal): Promise<Socket> {
  const endpoint = endpointOf(address);
  return new Promise((resolve, reject) => {
    if (!proxy) {
      const socket = connect({ host: bareHost(address), port: portOf(address), signal });
      socket.on("connect", () => resolve(socket.setKeepAlive(true, 60_000))).on("error", reject);
      return;
    }
    askProxy(proxy, { method: "CONNECT", path: endpoint, headers: { host: endpoint }, signal })
      .on("connect", ({ statusCode }, socket, head) => {
        socket.on("error", reject).unshift(head);
        if (statusCode === 200) resolve(socket);
        else socket.destroy(new Error(`The proxy answered ${statusCode}.`));
      })
      .on("error", reject)
      .end();
  });
}

function askProxy(proxy: URL, options: http.RequestOptions) {
  const login = Buffer.from(querystring.unescape(`${proxy.username}:${proxy.password}`)).toString("base64");
  const host = bareHost(proxy);
  return (proxy.protocol === "https:" ? https : http).request({
    ...options,
    host,
    port: proxy.port,
    servername: isIP(host) ? "" : host,
    agent: false,
    headers: { ...options.headers, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) },
  });
}

export function bareHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}
