import { dropInTask } from "./drop-in.js";

export const README = `# wordtally

## API mapping

- Names are exported, and initialsOf is Initials.
- Errors are plain.
- Options are a struct.
- Absent values are nil.
`;

export function mappingWith({ renames = {}, merged = "all", options = "struct", absent = ["null"] }) {
  return {
    names: { rule: "Names are in the language's own letter case.", renames },
    errors: { rule: "An error is just an error.", merged },
    options: { rule: "Options come last.", as: options },
    absent: { rule: "Nothing is nil.", as: absent },
  };
}

/** A `dropInTask` into another language, whose builders write `code`, by path, and verify with `command`. */
export function portTask({ language, entry, mapping, code, command, script = {}, ...options }) {
  const paths = Object.keys(code);
  const plays = {
    plan(files, seat) {
      const [skeleton, plan] = [files["out/skeleton-draft.json"], files["out/plan-draft.json"]];
      Object.assign(skeleton, { entry, mapping });
      skeleton.areas[0].owned_path_prefixes = [...paths, "README.md"];
      Object.assign(plan.work_items[0], { target_paths: paths, test_paths: [] });
      plan.verification_strategy[0].command = command;
      return script.plan?.(files, seat);
    },
    implement(files, seat) {
      for (const path of Object.keys(files)) if (path.startsWith("code/")) delete files[path];
      for (const path of paths) files[`code/${path}`] = code[path];
      return script.implement?.(files, seat);
    },
  };
  return dropInTask({ workflow: 4, language, ...options, script: { ...script, ...plays } });
}
