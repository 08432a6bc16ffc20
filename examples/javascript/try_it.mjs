// Streams a command's output from a pooled sandbox, and cancels it. Start the daemon first: paddock daemon start
import { execFileSync } from "node:child_process";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const { state } = JSON.parse(execFileSync("paddock", ["daemon", "status", "--json"]));
const socket = connect(`${state}/run/api.sock`);
const waiting = new Map();
let lastId = 0;

function call(method, params) {
  const id = ++lastId;
  socket.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\n");
  return Object.assign(new Promise((resolve, reject) => waiting.set(id, { resolve, reject })), { id });
}

createInterface({ input: socket }).on("line", (line) => {
  const { id, result, error, method, params } = JSON.parse(line);
  if (method) socket.emit(method, params);
  else if (error) waiting.get(id).reject(error);
  else waiting.get(id).resolve(result);
  waiting.delete(id);
});

const context = { cwd: process.cwd(), env: process.env };
await call("pool.create", { pool: "example", size: 2, context, ask: false });
try {
  const { name } = await call("pool.take", { pool: "example", keep: "never" });
  const command = ["sh", "-c", "echo started; sleep 600"];
  const job = call("sandbox.exec", { sandbox: name, context, command, capture: true, attach: true });
  socket.once("session.output", ({ data }) => {
    process.stdout.write(Buffer.from(data, "base64"));
    call("rpc.cancel", { id: job.id });
  });
  await job.catch((error) => console.log(error.data.type));
} finally {
  await call("pool.remove", { pool: "example" });
  socket.destroy();
}
