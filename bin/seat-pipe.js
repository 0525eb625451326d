// The MCP server that an `agent:` seat starts. It only joins the agent to the run, which serves the seat on a socket.
import { connect } from "node:net";

const socket = connect(process.argv[2]);
socket.on("error", () => process.exit(1)).on("close", () => process.stdin.destroy());
process.stdin.pipe(socket).pipe(process.stdout);
