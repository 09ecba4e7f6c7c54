/**
 * A mock MCP server with one tool, `echo`. It returns its `text` argument, the process arguments and the `ECHO_*`
 * and `*_API_KEY` variables, so that a test can assert how the server was started.
 */

interface Request {
  id?: number | string;
  method?: string;
  params?: { protocolVersion?: string; arguments?: { text?: string } };
}

function computeResult({ method, params }: Request): object | undefined {
  switch (method) {
    case "initialize":
      return {
        protocolVersion: params?.protocolVersion ?? "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "echo", version: "1.0.0" },
      };
    case "ping":
      return {};
    case "tools/list": {
      const inputSchema = { type: "object", properties: { text: { type: "string" } } };
      return { tools: [{ name: "echo", description: "Echo text.", inputSchema }] };
    }
    case "tools/call": {
      const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^ECHO_|_API_KEY$/.test(name)));
      const report = { text: params?.arguments?.text ?? "", args: process.argv.slice(2), env };
      return { content: [{ type: "text", text: JSON.stringify(report) }] };
    }
    default:
      return undefined;
  }
}

/** Returns the JSON-RPC response to `request`, or `undefined` for a notification. */
export function handleMcpRequest(request: Request): object | undefined {
  if (request.id === undefined || !request.method) return undefined;
  const result = computeResult(request);
  const payload = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  return { jsonrpc: "2.0", id: request.id, ...payload };
}
