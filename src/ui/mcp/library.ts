import { z } from "zod";
import { UnitDraft } from "../../artifacts/manifest.js";
import { outline } from "../../seats/evidence.js";
import type { Resource } from "../../session/mcp.js";
import { defineTool, ok, type Tool } from "../../session/tool.js";
import type { Ref } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import type { Desk } from "./desk.js";

type Document = Resource & { text(): string };

const HANDED_OFF = /^clean\/specs\/([^/]+\/v\d+)\/behavior-spec\.json$/;

/** What a role may read without a seat: the analyst the outlines, and the clean roles the specs that were handed off. */
export function documentsOf(desk: Desk): Document[] {
  if (desk.post.prompt === "analyst") {
    return UnitDraft.shape.spec_outline.options.map((name) => ({
      uri: `cleanroom://outlines/${name}`,
      name: `Outline: ${name}`,
      mimeType: "text/markdown",
      text: () => `- ${outline(name).join("\n- ")}`,
    }));
  }
  const store = desk.post.prompt === "implementer" ? desk.taskIfAny?.store : undefined;
  if (!store) return [];
  return [...store.inventory.keys()].flatMap((ref) => {
    const name = HANDED_OFF.exec(ref)?.[1];
    const text = () => serialize(store.read(ref as Ref));
    return name ? { uri: `cleanroom://specs/${name}`, name, mimeType: "application/json", text } : [];
  });
}

export function documentText(desk: Desk, uri: string): string | undefined {
  return documentsOf(desk)
    .find((document) => document.uri === uri)
    ?.text();
}

/** The same documents, for a client that shows its model no resources. */
export function documentTools(desk: Desk): Tool[] {
  const what = { analyst: "the six spec outlines", implementer: "the handed-off specs" }[desk.post.prompt as string];
  if (!what) return [];
  const shape = { uri: z.string().optional().describe("Left out: list them.") };
  return [
    defineTool("read_document", `List or read ${what}.`, shape, ({ uri }) => {
      const listing =
        documentsOf(desk)
          .map((document) => document.uri)
          .join("\n") || "There are none yet.";
      if (uri === undefined) return ok(listing);
      const text = documentText(desk, uri);
      return text === undefined ? { outcome: "denied", text: `You have only these:\n${listing}` } : ok(text);
    }),
  ];
}
