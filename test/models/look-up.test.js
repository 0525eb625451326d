import { describe, expect, test } from "vitest";
import { skipBackoffs } from "../support/loopback-clock.js";
import { KINDS, seated } from "./seated.js";

skipBackoffs();

const said = (status, message, more) => ({ status, body: { error: { message, ...more } } });

describe.each(KINDS)("%s", (kind) => {
  test("a good key and id pass with one look-up, and an unknown id does not", async () => {
    const { server, check } = await seated(kind, []);
    await check("team/m:8b");
    await expect(check("no-such")).rejects.toMatchObject({ message: expect.stringContaining("no-such is no model") });
    expect([server.lookUps, server.requests]).toEqual([["team/m:8b", "no-such"], []]);
  });

  test("an interrupt is not taken for a pass", async () => {
    await expect((await seated(kind, [])).check("m", AbortSignal.abort("stop"))).rejects.toBe("stop");
  });

  test.each([
    [{ status: 404, body: "404 page not found" }, "passes"],
    [{ status: 404, body: "<pre>Cannot GET /v1/models/m</pre>" }, "passes"],
    [said(404, "File Not Found", { type: "not_found_error" }), "passes"],
    [said(405, "Method not allowed"), "passes"],
    [said(401, "Missing scopes: api.model.read"), "passes"],
    [said(403, "Forbidden"), "passes"],
    [said(503, "Loading model"), "passes"],
    [{ status: 200, body: "<html>Welcome</html>" }, "passes"],
    [said(401, "No."), "key"],
    [said(400, "API key not valid."), "key"],
    [said(404, "model 'm' not found"), "request"],
    [said(404, "No.", { code: "model_not_found" }), "request"],
  ])("a look-up answered with %j: %s", async (lookUpFailure, outcome) => {
    const { check } = await seated(kind, [], { lookUpFailure });
    expect((await check().catch((error) => error.fault)) ?? "passes").toBe(outcome);
  });
});
