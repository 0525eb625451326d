import { objectIn } from "./calls.js";
import { StreamError } from "./protocol.js";

export const IDLE_VARIABLE = "CLEAN_ROOM_IDLE_SECONDS";

/** A model that hides its reasoning sends only pings meanwhile, so those buy more time than silence does. */
const KEEP_ALIVE_FACTOR = 3;

const STEP = /^(content_block_(start|stop)|response\.output_item\.(added|done))$/;
const LAST = /^(message_stop|response\.(completed|incomplete|failed))$/;
/** Fields that a server may repeat in a delta that adds nothing. */
const LABELS = new Set(["role", "type", "id", "name", "format"]);

export function idleError(seconds: number, but = ""): StreamError {
  return new StreamError(`the server sent nothing${but} for ${seconds} seconds (${IDLE_VARIABLE} allows more)`);
}

/** An event stream of any protocol. It fails when the reply stops growing, and ends with the reply's last event. */
export function watched(body: ReadableStream<Uint8Array>, idleSeconds: number): ReadableStream<Uint8Array> {
  const decoder = new TextDecoder();
  let line = "";
  let silence: NodeJS.Timeout;
  let standstill: NodeJS.Timeout;
  const stop = () => {
    clearTimeout(silence);
    clearTimeout(standstill);
  };
  const watcher = {
    start(stream: TransformStreamDefaultController<Uint8Array>) {
      const failAfter = (seconds: number, but?: string) =>
        setTimeout(() => stream.error(idleError(seconds, but)), seconds * 1000).unref();
      silence = failAfter(idleSeconds);
      standstill = failAfter(idleSeconds * KEEP_ALIVE_FACTOR, " but keep-alives");
    },
    transform(chunk: Uint8Array, stream: TransformStreamDefaultController<Uint8Array>) {
      silence.refresh();
      for (const piece of decoder.decode(chunk, { stream: true }).split(/(?<=[\r\n])/)) {
        line += piece;
        if (!/[\r\n]/.test(piece)) continue;
        const news = newsIn(line);
        stream.enqueue(Buffer.from(news === "end" ? `${line}\n\n` : line));
        line = "";
        if (news === "more") standstill.refresh();
        if (news !== "end") continue;
        stop();
        return stream.terminate();
      }
    },
    flush(stream: TransformStreamDefaultController<Uint8Array>) {
      stop();
      stream.enqueue(Buffer.from(line));
    },
    cancel: stop,
  };
  return body.pipeThrough(new TransformStream(watcher));
}

function newsIn(line: string): "more" | "end" | "none" {
  if (!line.startsWith("data:")) return "none";
  const data = line.slice("data:".length).trim();
  const event = objectIn(data) as { type?: string; delta?: unknown; choices?: { delta?: unknown }[] } | undefined;
  if (data === "[DONE]" || LAST.test(String(event?.type))) return "end";
  return STEP.test(String(event?.type)) || holdsText(event?.delta ?? event?.choices?.[0]?.delta) ? "more" : "none";
}

function holdsText(value: unknown): boolean {
  if (typeof value === "string") return value.trim() !== "";
  return Object.entries(value ?? {}).some(([name, inner]) => !LABELS.has(name) && holdsText(inner));
}
