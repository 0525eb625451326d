import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { z } from "zod";
import { systemCode, UserError } from "../../support/errors.js";
import { isSameSecret } from "../../support/hash.js";
import type { Task } from "../../task/task.js";
import { failureOf } from "../failure.js";
import { Board } from "./board.js";
import { CONTENT_POLICY, pageOf } from "./page.js";
import { VIEW_NAMES, type ViewName } from "./view.js";

export interface Dashboard {
  urls: Record<ViewName, string>;
  ask: Board["ask"];
  /** Sends each page its last update first. */
  close(): Promise<void>;
}

const POLL_MS = 250;
const FLUSH_MS = 50;
const HEADERS = {
  "Content-Security-Policy": CONTENT_POLICY,
  "Cache-Control": "no-store",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

const Decision = z.strictObject({
  digest: z.string(),
  decision: z.enum(["approve", "reject", "later"]),
  reason: z.string().optional(),
  unit: z.string().optional(),
});

/** Serves the three views on loopback. Port 0 takes any that is free. */
export async function openDashboard(task: Task, wantedPort: number): Promise<Dashboard> {
  const board = new Board(task);
  const tokens = { bridge: newToken(), dirty: newToken(), clean: newToken() };
  const closing = new AbortController();
  const streams = new Set<Promise<void>>();
  const server = createServer();
  await once(server.listen(wantedPort, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new UserError(
      "PORT_UNAVAILABLE",
      `The dashboard cannot listen on port ${wantedPort} (${systemCode(error)}).`,
      {
        remedy: "Stop what uses it, or choose another with --port. 0 takes any that is free.",
      },
    );
  });
  const { port } = server.address() as AddressInfo;

  const app = new Hono();
  app.use(async (c, next) => {
    if (!isOwnSite(c, port)) return c.body(null, 403);
    const view = VIEW_NAMES.find((name) => isSameSecret(tokens[name], c.req.query("token") ?? ""));
    if (!view) return c.body(null, 401);
    if (c.req.path.split("/")[1] !== view) return c.body(null, 403);
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    return next();
  });
  for (const view of VIEW_NAMES) {
    app.get(`/${view}`, async (c) =>
      c.html(pageOf(view, task.id, await board.panels(view).catch((error) => board.trouble(view, error)))),
    );
    app.get(`/${view}/events`, (c) =>
      streamSSE(c, async (stream) => {
        const following = follow(board, view, stream, closing.signal);
        streams.add(following);
        await following.finally(() => streams.delete(following));
      }),
    );
  }
  app.post("/bridge/answer", bodyLimit({ maxSize: 64_000 }), (c) => takeAnswer(board, c));
  app.notFound((c) => c.body(null, 404));
  app.onError((_error, c) => c.body(null, 400));
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  const urlOf = (view: ViewName) => `http://127.0.0.1:${port}/${view}?token=${tokens[view]}`;
  return {
    urls: { bridge: urlOf("bridge"), dirty: urlOf("dirty"), clean: urlOf("clean") },
    ask: (question, signal) => board.ask(question, signal),
    async close() {
      closing.abort();
      // A page that has stopped reading must not hold the run open.
      await Promise.race([Promise.allSettled(streams), setTimeout(5000, undefined, { ref: false })]);
      await setTimeout(FLUSH_MS);
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A page from another site can reach loopback too, directly or under a name of its own that points here. */
function isOwnSite({ req }: Context, port: number): boolean {
  const [host = "", origin] = [req.header("host"), req.header("origin")];
  return (
    [`127.0.0.1:${port}`, `localhost:${port}`].includes(host) && (origin === undefined || origin === `http://${host}`)
  );
}

/** Sends a view only when it has changed, so that even the timing tells the clean room nothing of the other side. */
async function follow(board: Board, view: ViewName, stream: SSEStreamingApi, closing: AbortSignal): Promise<void> {
  let [version, sent, failedAt] = ["", "", ""];
  for (let last = false; !last && !stream.aborted; ) {
    last = closing.aborted;
    const [now, started] = [board.version, performance.now()];
    if (now !== version) {
      // A reading may fall in the middle of a step, so a failure counts only the second time.
      const panels = await board
        .panels(view)
        .catch((error) => (failedAt === now ? board.trouble(view, error) : undefined));
      if (panels) version = now;
      else failedAt = now;
      const data = panels ? JSON.stringify(panels) : sent;
      if (data !== sent) await stream.writeSSE({ data });
      sent = data;
    }
    // A long journal takes long to read, and a run in this process needs the time.
    await setTimeout(POLL_MS + 4 * (performance.now() - started), undefined, { signal: closing }).catch(() => {});
  }
  await stream.writeSSE({ event: "closed", data: "closed" });
}

async function takeAnswer(board: Board, c: Context): Promise<Response> {
  const { digest, decision, ...rest } = Decision.parse(await c.req.json());
  try {
    return c.json({ message: await board.answer(digest, decision === "later" ? undefined : { decision, ...rest }) });
  } catch (error) {
    const { code, message, remedy } = failureOf(error);
    return c.json({ error: { code, message, remedy } }, 409);
  }
}

function newToken(): string {
  return randomBytes(24).toString("base64url");
}
