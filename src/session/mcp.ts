import type { Readable, Writable } from "node:stream";
import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Image, ToolSpec } from "../models/model.js";
import { packageVersion } from "../support/version.js";
import type { Outcome } from "./transcript.js";

export interface Reply {
  text: string;
  outcome: Outcome;
  image?: Image;
}

export interface Resource {
  uri: string;
  name: string;
  mimeType: string;
}

/** All that a client can reach. It is asked anew at each request, and also gets the calls that it does not list. */
export interface Service {
  prompt(): { name: string; text: string };
  tools(): ToolSpec[];
  call(name: string, args: string, signal: AbortSignal): Promise<Reply>;
  resources?(): Resource[];
  /** Undefined when there is no such resource for this client. */
  read?(uri: string): Promise<string | undefined>;
}

/** Leaves room for a file of 10 MB that JSON has escaped. */
const MAX_MESSAGE_BYTES = 64 << 20;

/** Serves MCP on the two streams until the input ends. */
export function serveMcp(service: Service, input: Readable, output: Writable): void {
  const transport = new StdioServerTransport(input, output, { maxBufferSize: MAX_MESSAGE_BYTES });
  serveStdio(() => serverOf(service), { transport });
}

/** `McpServer` would refuse an unlisted tool by itself, and the refusal would never reach the journal. */
function serverOf(service: Service): Server {
  const listed = { listChanged: true };
  const server = new Server(
    { name: "cleanroom", version: packageVersion() },
    { capabilities: { tools: listed, prompts: listed, resources: listed }, instructions: service.prompt().text },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: service.tools().map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: "object" as const },
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const role = service.prompt().name;
    const reply = await service.call(params.name, JSON.stringify(params.arguments ?? {}), mcpReq.signal);
    if (service.prompt().name !== role)
      await Promise.all([
        server.sendToolListChanged(),
        server.sendPromptListChanged(),
        server.sendResourceListChanged(),
      ]);
    return resultOf(reply);
  });
  server.setRequestHandler("prompts/list", () => ({
    prompts: [{ name: service.prompt().name, description: "How to work in this role." }],
  }));
  server.setRequestHandler("prompts/get", ({ params }) => {
    const { name, text } = service.prompt();
    if (params.name !== name) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The only prompt is ${name}.`);
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
  server.setRequestHandler("resources/list", () => ({ resources: service.resources?.() ?? [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    const text = await service.read?.(uri);
    if (text === undefined) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, text }] };
  });
  return server;
}

function resultOf({ text, outcome, image }: Reply): CallToolResult {
  const pictures = image ? [{ type: "image" as const, data: image.base64, mimeType: image.mediaType }] : [];
  return { content: [{ type: "text", text }, ...pictures], isError: outcome !== "ok" };
}
