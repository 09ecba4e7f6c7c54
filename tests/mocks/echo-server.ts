/** Serves the mock MCP server of `echo.ts` over stdio. */

import { createInterface } from "node:readline";
import { handleMcpRequest } from "./echo.ts";

for await (const line of createInterface({ input: process.stdin })) {
  const reply = handleMcpRequest(JSON.parse(line));
  if (reply) console.log(JSON.stringify(reply));
}
