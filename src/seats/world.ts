import { join } from "node:path";
import type { OpenSession } from "../artifacts/progress.js";
import { isInLane, type Snapshot, unitOf } from "../engine/snapshot.js";
import { dataMounts, referenceMounts } from "../engine/transaction.js";
import { readableFor } from "../source/refs.js";
import { foldTables } from "../source/tables/fold.js";
import { tablesIn } from "../source/tables/tables.js";
import { packagePath } from "../support/paths.js";
import { REFS, refTo, sessionFolder } from "../task/layout.js";
import { type Mount, Mounts } from "../wall/mounts.js";
import { hashFolder } from "../wall/safe-files.js";
import { denseJson } from "../workspace/dense.js";
import { withGenerated } from "../workspace/generated.js";
import { writeGuard } from "../workspace/ownership.js";
import { workspaceOf } from "../workspace/places.js";
import { keepBlob } from "../workspace/restore.js";
import { below, specMount } from "../workspace/spec-folder.js";
import { currentTree, visibleFiles } from "../workspace/tree.js";
import { screenshotsOf } from "./evidence.js";
import { type MountName, type Role, readsSource } from "./roles.js";

/** All that exists for a session: the role file's mounts, narrowed to its step and its unit. */
export function mountsFor(view: Snapshot, open: OpenSession, role: Role): Mounts {
  return new Mounts(mountList(view, open, role));
}

export function mountList(view: Snapshot, open: OpenSession, role: Role): Mount[] {
  // The manager sees the clean side only once its reports are terminal.
  const withheld: MountName[] = open.step === "decompose" ? ["spec", "code"] : [];
  return role.mounts.filter((name) => !withheld.includes(name)).flatMap((name) => mount(view, open, role, name));
}

function mount(view: Snapshot, open: OpenSession, role: Role, name: MountName): Mount[] {
  const folder = view.task.store.pathOf(sessionFolder(open.session_id));
  const whole = (root: string): Mount => ({ name, root, files: hashFolder(root) });
  switch (name) {
    case "source":
      return sourceMounts(view, open);
    case "ledgers":
      return [asBriefed(view, open, whole(join(folder, name)))];
    case "draft":
      return [{ ...asBriefed(view, open, whole(join(folder, name))), render: denseJson }];
    case "spec":
      return [specMount(view, role.id === "contaminated-source-analyst" ? "specs/" : "")];
    case "refs":
      return [...referenceMounts(view), ...(role.domain === "clean" ? dataMounts(view) : [])];
    case "schemas":
      return [whole(packagePath("schemas"))];
    case "code":
      return [withGenerated(view, codeMount(view, open, role))];
    case "out":
      return [{ ...whole(join(folder, name)), refuseWrite: () => undefined }];
  }
}

function sourceMounts(view: Snapshot, { step, unit_id }: OpenSession): Mount[] {
  const index = view.read(REFS.index);
  const readable = () =>
    step === "analyse" && unit_id ? readableFor(index, unitOf(view, unit_id).unit.source_index_refs) : index.files;
  // One screen leads to another, so an analyst may look at them all. A black box has neither files nor screenshots.
  const files = view.config.original.evidence === "source" ? readable() : screenshotsOf(view);
  return index.source_roots.map(({ root_id, path }) => ({
    name: index.source_roots.length > 1 ? `source/${root_id}` : "source",
    root: path,
    files: new Map(files.filter((file) => file.root_id === root_id).map((file) => [file.path, file.sha256])),
    render: (file, text) => foldTables(text, tablesIn(index, { root_id, path: file })),
  }));
}

/** Once the brief is published, only the files that it lists exist, with the hashes that it gives. */
function asBriefed(view: Snapshot, open: OpenSession, mount: Mount): Mount {
  const brief = view.find(refTo(sessionFolder(open.session_id), "role-session-brief"));
  if (!brief) return mount;
  return {
    ...mount,
    files: below(
      `${mount.name}/`,
      brief.allowed_artifacts.map(({ path, sha256 }) => [path, sha256]),
    ),
  };
}

function codeMount(view: Snapshot, open: OpenSession, role: Role): Mount {
  const tree = currentTree(view);
  const files = new Map(Object.entries(readsSource(role.id) ? tree.files : visibleFiles(tree)));
  const mount = { name: "code", root: workspaceOf(view).root, files };
  if (!role.writes.includes("code") || !isInLane(view)) return mount;
  return { ...mount, refuseWrite: writeGuard(view, open.step), preserve: (bytes) => keepBlob(view, bytes) };
}
