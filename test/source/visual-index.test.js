import { expect, test } from "vitest";
import { VisualIndex } from "../../src/artifacts/visual-index.js";
import { buildIndex } from "../../src/source/build-index.js";
import { buildVisualIndex } from "../../src/source/visual-index.js";
import { checkText } from "../../src/wall/leak/check.js";
import { buildCorpus } from "../../src/wall/leak/corpus.js";
import { indexImages } from "../../src/wall/leak/images.js";
import { tempFolder } from "../support/files.js";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const webp = (chunk, rest) => Buffer.concat([Buffer.from(`RIFF\0\0\0\0WEBP${chunk}\0\0\0\0`), hex(rest)]);
const png = (size) => hex(`89504e470d0a1a0a 0000000d 49484452 ${size}`);

test("reads each format's header, and says why it skips a file", async () => {
  const folder = tempFolder({
    "a.png": png("00000140 000000f0"),
    "b.gif": hex("474946383961 4001 f000"),
    "c.png": hex("ffd8 ffe0 0004 0000 ffc4 0002 ff ffc2 0011 08 00f0 0140"),
    "d.webp": webp("VP8 ", "000000 9d012a 4001 f000"),
    "e.webp": webp("VP8L", "2f 3fc13b00"),
    "f.webp": webp("VP8X", "00000000 3f0100 ef0000"),
    "cut.jpg": hex("ffd8 ffc0 0011"),
    "tall.png": png("00000140 00002000"),
    "private.png": png("00000140 000000f0"),
    "notes.txt": "Words.",
  });
  const index = VisualIndex.parse(buildVisualIndex(await buildIndex([folder], { exclude: ["private.png"] })));
  expect(index.images.map(({ media_type, width, height }) => `${media_type} ${width} ${height}`)).toEqual(
    ["png", "gif", "jpeg", "webp", "webp", "webp"].map((type) => `image/${type} 320 240`),
  );
  expect(Object.fromEntries(index.skipped_entries.map(({ path, reason }) => [path, reason]))).toEqual({
    "cut.jpg": "image-header-unsupported-or-invalid",
    "tall.png": "image-pixel-limit",
    "private.png": "excluded",
    "notes.txt": "unsupported-format",
  });
});

test.each([
  ["See Home.PNG.", true],
  ["As in order_history.", true],
  ["As in Screenshot 2024-05-01.", true],
  ["It is 0A1B2C3D4E5F.", true],
  ["visual-index:image-000001", true],
  ["data:image/png;base64,AAAA", true],
  ["iVBORw0KGgoAAAANSUhEUg", true],
  ["The home screen leads to the order history, which can be saved as a PNG.", false],
])("the leak check on %j blocks: %s", (text, blocks) => {
  const sha256 = "0a1b2c3d4e5f".padEnd(64, "7");
  const paths = ["home.png", "shop/order-history.png", "Screenshot 2024-05-01.png"];
  const corpus = buildCorpus({ files: [], declaredNames: [], deniedTerms: [], rootPaths: [], references: [] });
  corpus.images = indexImages(paths.map((path) => ({ path, sha256 })));
  expect(checkText(corpus, text, { publicNames: new Set() }).some(({ level }) => level === "block")).toBe(blocks);
});
