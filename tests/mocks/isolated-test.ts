/** End-to-end tests that run the real Claude Code, inside a network namespace that has only loopback. */

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { type App, e2eTest, REPOSITORY_ROOT } from "../harness/index.ts";
import type { Step } from "./model-api.ts";

export interface MockModel {
  url: string;
  /** Queues `steps` as the next responses of the mock model API. */
  setResponses(...steps: Step[]): void;
  /** Returns the path and body of the most recent request as JSON. */
  readLastRequest(): string;
}

const TESTS_DIRECTORY = join(REPOSITORY_ROOT, "tests");
// Mount a private X11 socket directory: inside the namespace, the displays of other tests appear unused.
const NAMESPACE_SETUP = `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && mkdir -p /tmp/.X11-unix &&
  mount -t tmpfs tmpfs /tmp/.X11-unix && exec "$@"`;

/** Registers a test that re-executes `file`, the caller's test file, inside the namespace. */
export function isolatedTest(file: string, name: string, runTest: (app: App, model: MockModel) => Promise<void>): void {
  if (process.env.KITBAG_TEST_ISOLATED) {
    e2eTest(name, (app) => runWithMockModel(app, runTest));
    return;
  }
  test(name, () => {
    const env = { ...process.env, KITBAG_TEST_ISOLATED: "1", NODE_TEST_CONTEXT: undefined };
    const unshareArgs = ["-rnm", "sh", "-c", NAMESPACE_SETUP, "sh", process.execPath, "--test-reporter=spec", file];
    const { status, stdout, stderr } = spawnSync("unshare", unshareArgs, { env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
  });
}

async function runWithMockModel(app: App, runTest: (app: App, model: MockModel) => Promise<void>): Promise<void> {
  const { home } = app;
  const echo = [process.execPath, join(TESTS_DIRECTORY, "mocks/echo-server.ts")].map((word) => `'${word}'`);
  const server = home.writeFile("mock/echo-server", `#!/bin/sh\nexec ${echo.join(" ")}\n`);
  const directory = dirname(server);
  // Only the login shell has the full PATH, as when the app is launched from a desktop environment.
  const shell = home.writeFile("mock/shell", `#!/bin/sh\necho Welcome\nexport PATH="${directory}:$PATH"\neval "$4"\n`);
  for (const script of [server, shell]) chmodSync(script, 0o755);
  const mockServer = spawn(process.execPath, [join(TESTS_DIRECTORY, "mocks/model-api.ts"), directory]);
  try {
    const url = `http://127.0.0.1:${String(await once(mockServer.stdout, "data")).trim()}`;
    Object.assign(home.env, {
      SHELL: shell,
      KITBAG_CLAUDE: join(TESTS_DIRECTORY, "node_modules/.bin/claude"),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "not-a-real-key",
      CLAUDE_CODE_MAX_RETRIES: "0",
      CLAUDE_CODE_TMPDIR: directory,
    });
    await runTest(app, {
      url,
      setResponses: (...script) => void home.writeFile("mock/script.json", JSON.stringify(script)),
      readLastRequest: () => readFileSync(join(directory, "requests.jsonl"), "utf8").trimEnd().split("\n").at(-1) ?? "",
    });
  } finally {
    mockServer.stdin.end();
  }
}
