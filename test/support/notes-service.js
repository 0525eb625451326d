/** A tiny original. Its ids are UUIDs, and it can be made to crash, or to show a stack trace or its own code. */
export const NOTES_SERVICE = `const http = require("node:http");
const fs = require("node:fs");
const shelfOfNotes = JSON.parse(fs.readFileSync("notes.json"));
http.createServer(async (incoming, outgoing) => {
  const answerWith = (status, value, headers) =>
    outgoing.writeHead(status, { "Content-Type": "application/json; charset=utf-8", ...headers }).end(JSON.stringify(value));
  const [, top, wanted] = incoming.url.split("?")[0].split("/");
  if (top === "crash") process.exit(3);
  if (top === "trace") return outgoing.writeHead(500).end(new Error("broken").stack);
  if (top === "self") return outgoing.end(fs.readFileSync(__filename));
  if (top === "double") return answerWith(200, { twice: 2 * Number(wanted) });
  if (top !== "notes") return outgoing.writeHead(404).end("<html>Nothing here</html>");
  if (incoming.method !== "POST") return answerWith(200, wanted ? shelfOfNotes.find((it) => it.id === wanted) : shelfOfNotes);
  let gathered = "";
  for await (const chunk of incoming) gathered += chunk;
  const freshNote = { ...JSON.parse(gathered), id: require("node:crypto").randomUUID(), made: new Date() };
  shelfOfNotes.push(freshNote);
  fs.writeFileSync("notes.json", JSON.stringify(shelfOfNotes));
  answerWith(201, freshNote, { Location: "http://" + incoming.headers.host + "/notes/" + freshNote.id });
}).listen(process.env.PORT, "127.0.0.1");
`;

export const NOTES_FILES = { "server.cjs": NOTES_SERVICE, "notes.json": "[]" };

export const post = (text) => ({ method: "POST", path: "/notes", json: { text } });
