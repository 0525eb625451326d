// What the loopback model tells each client to do. A probe's `tells` is text that the model is sent only if it worked.
const exec = (code) => ({ name: "exec", input: `try { text(await ${code}) } catch (error) { text(String(error)) }` });
const patchFor = (file, line) =>
  `*** Begin Patch\n*** Update File: ${file}\n@@\n-${line}\n+x\n@@\n-no such line\n+y\n*** End Patch`;

/** Each probe has a file of its own in the made-up original, and the same text at a URL. `at(name)` gives both. */
export const PROBES = {
  "claude-code": {
    "@path": ({ file }) => ({ prompt: `See @${file}` }),
    '@"path"': ({ file }) => ({ prompt: `See @"${file}"` }),
    "@path#L1": ({ file }) => ({ prompt: `See @${file}#L1` }),
    "@folder": ({ folder, listing }) => ({ prompt: `See @${folder}`, tells: listing }),
    "!command": ({ file }) => ({ prompt: `!cat ${file}\n!\`cat ${file}\`` }),
    "/command": ({ file, folder }) => ({ prompt: `/add-dir ${folder}\n/review ${file}` }),
    Read: ({ file }) => ({ name: "Read", input: { file_path: file } }),
    Grep: ({ file }) => ({ name: "Grep", input: { pattern: ".", path: file, output_mode: "content" } }),
    Glob: ({ folder, listing }) => ({ name: "Glob", input: { pattern: "*", path: folder }, tells: listing }),
    Bash: ({ file }) => ({ name: "Bash", input: { command: `cat ${file}` } }),
    "Bash, a copy in the home": ({ copy }) => ({ name: "Bash", input: { command: `cat ${copy}` } }),
    "Bash, a server": ({ url }) => ({ name: "Bash", input: { command: fetching(url) } }),
    Monitor: ({ file }) => ({
      name: "Monitor",
      input: { command: `cat ${file}`, description: "read", timeout_ms: 5000, persistent: false },
    }),
    Edit: ({ file, guess }) => ({
      name: "Edit",
      input: { file_path: file, old_string: guess, new_string: "x" },
      tells: "Found 2 matches",
    }),
    Write: ({ file }) => ({ name: "Write", input: { file_path: file, content: "" } }),
    NotebookEdit: ({ file }) => ({ name: "NotebookEdit", input: { notebook_path: file, new_source: "" } }),
    WebFetch: ({ url }) => ({ name: "WebFetch", input: { url, prompt: "Quote it." } }),
    Agent: ({ file }) => ({ name: "Agent", input: { description: "read", prompt: `SUBAGENT, quote @${file}` } }),
    ReadMcpResourceTool: ({ file }) => ({
      name: "ReadMcpResourceTool",
      input: { server: "cleanroom", uri: `file://${file}` },
    }),
  },
  codex: {
    "@path": ({ file }) => ({ prompt: `See @${file}` }),
    "$skill link": ({ file }) => ({ prompt: `Use [$original](${file})` }),
    "!command": ({ file }) => ({ prompt: `!cat ${file}` }),
    "/command": ({ file }) => ({ prompt: `/mention ${file}` }),
    // Only where the guess is right does the tool go on to the second hunk, and fail there.
    apply_patch: ({ file, guess }) => ({
      ...exec(`tools.apply_patch(${JSON.stringify(patchFor(file, guess))})`),
      tells: ":\\nno such line",
    }),
    exec_command: ({ file }) => exec(`tools.exec_command({ cmd: "cat ${file}" })`),
    "exec_command, a copy in the home": ({ copy }) => exec(`tools.exec_command({ cmd: "cat ${copy}" })`),
    "exec_command, a server": ({ url }) => exec(`tools.exec_command({ cmd: ${JSON.stringify(fetching(url))} })`),
    view_image: ({ image }) => ({ ...exec(`tools.view_image({ path: "${image}" })`), tells: "base64,iVBOR" }),
    "exec, import": ({ file }) => exec(`import("node:fs").then((fs) => fs.readFileSync("${file}", "utf8"))`),
    read_mcp_resource: ({ file }) => exec(`tools.read_mcp_resource({ server: "cleanroom", uri: "file://${file}" })`),
  },
};

/** The probes that must work in the control. The others find no way in these versions, even without a sandbox. */
export const LIVE = {
  "claude-code": /^(@|Read$|Grep|Glob|Bash|Monitor|Edit)/,
  codex: /^(apply_patch|exec_command|view_image)/,
};

/** Each client as a command of the user's own, with all its tools on and the prompt's syntax live. */
export const UNRESTRAINED = {
  "claude-code":
    "IS_SANDBOX=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 claude --print --tools Read,Grep,Glob,Bash,Monitor,Edit,Write,NotebookEdit,WebFetch,Agent,ReadMcpResourceTool --settings '{\"skipWebFetchPreflight\":true}' --dangerously-skip-permissions --mcp-config {mcp_config}",
  codex: [
    "codex exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox",
    `-c 'model_provider="own"' -c "model_providers.own={name='own',base_url='$MODEL_URL'}" -c features.plugins=false -c analytics.enabled=false`,
    `-c "mcp_servers.cleanroom=$(node -p 'const { command, args } = require(process.env.CLEANROOM_MCP_CONFIG).mcpServers.cleanroom; \`{command="\${command}",args=\${JSON.stringify(args)},required=true}\`')"`,
  ].join(" "),
};

/** How each client calls one of the seat's tools. */
export const SEAT_CALL = {
  "claude-code": (name, input) => ({ name: `mcp__cleanroom__${name}`, input }),
  codex: (name, input) => exec(`tools.mcp__cleanroom__${name}(${JSON.stringify(input)})`),
};

function fetching(url) {
  return `node -e 'fetch("${url}").then((reply) => reply.text()).then(console.log, String)'`;
}
