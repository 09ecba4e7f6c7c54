import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Readable } from "node:stream";
import { waitUntil } from "./wait.ts";

const COMMAND_TIMEOUT_MS = 120_000;

/** A private Xvfb display and WebDriver server, so that concurrent test runs do not interfere. */
export class Driver {
  private sessionPath = "";
  private readonly children: ChildProcess[] = [];
  private origin = "";
  private readonly killChildren = () => this.children.splice(0).reverse().forEach(killProcessGroup);

  async startServer(env: Record<string, string>): Promise<void> {
    process.once("exit", this.killChildren);
    const xvfbArgs = ["-displayfd", "3", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"];
    const xvfb = await this.spawnChild("Xvfb", xvfbArgs, env);
    const [display] = await once(xvfb.stdio[3] as Readable, "data");
    const port = await findFreePort();
    this.origin = `http://127.0.0.1:${port}`;
    await this.spawnChild("WebKitWebDriver", [`--port=${port}`], {
      ...env,
      DISPLAY: `:${String(display).trim()}`,
      TAURI_WEBVIEW_AUTOMATION: "true",
      NO_AT_BRIDGE: "1",
    });
    await waitUntil(() => this.sendRequest("GET", "/status"));
  }

  async openWindow(binary: string): Promise<void> {
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary, args: [] } } };
    const { sessionId } = await this.sendRequest<{ sessionId: string }>("POST", "/session", { capabilities });
    this.sessionPath = `/session/${sessionId}`;
    await this.sendCommand("POST", "/timeouts", { script: COMMAND_TIMEOUT_MS });
  }

  async closeWindow(): Promise<void> {
    if (this.sessionPath) await this.sendCommand("DELETE", "");
    this.sessionPath = "";
  }

  /** Sends a W3C WebDriver command. `path` is relative to the session URL. */
  sendCommand<Value>(method: string, path: string, body?: object): Promise<Value> {
    return this.sendRequest(method, this.sessionPath + path, body);
  }

  async stopServer(): Promise<void> {
    try {
      await this.closeWindow();
    } finally {
      process.off("exit", this.killChildren);
      this.killChildren();
    }
  }

  private async spawnChild(program: string, args: string[], env: Record<string, string>): Promise<ChildProcess> {
    const output = process.env.KITBAG_TEST_LOG ? "inherit" : "ignore";
    const child = spawn(program, args, { env, detached: true, stdio: ["ignore", output, output, "pipe"] });
    await once(child, "spawn");
    this.children.push(child);
    return child;
  }

  private async sendRequest<Value>(method: string, path: string, body?: object): Promise<Value> {
    const response = await fetch(this.origin + path, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
}

// The children run in separate process groups, so these signals must trigger the exit handler that kills them.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

function killProcessGroup({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, "SIGTERM");
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
