import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { Driver } from "./driver.ts";
import { BINARY_DIRECTORY, Home, REPOSITORY_ROOT } from "./home.ts";
import { findLayoutErrors } from "./layout.ts";
import { executeScript, Locator, pressKeys } from "./locator.ts";
import { waitUntil } from "./wait.ts";

const OUTPUT_DIRECTORY = join(REPOSITORY_ROOT, "tests/output");
const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** The desktop app, running in a temporary home directory. As a locator, it matches the whole window. */
export class App extends Locator {
  readonly home = new Home();
  private isDriverStarted = false;

  constructor() {
    super(new Driver());
  }

  /** Opens the window. `home.env` is read on the first call only. */
  async openWindow(): Promise<void> {
    if (!this.isDriverStarted) await this.driver.startServer(this.home.env);
    this.isDriverStarted = true;
    await this.driver.openWindow(join(BINARY_DIRECTORY, "kitbag-desktop"));
    await this.getByRole("navigation").waitFor();
    await this.resizeWindow(1400, 860);
  }

  async restartWindow(): Promise<void> {
    await this.driver.closeWindow();
    await this.openWindow();
  }

  async close(): Promise<void> {
    await this.driver.stopServer();
    this.home.removeDirectory();
  }

  /** Clicks the sidebar entry whose text contains `name`. */
  async navigateTo(name: string): Promise<void> {
    await this.getByRole("navigation").getByRole("button").filterByText(name).click();
  }

  pressKeys(...chords: string[]): Promise<void> {
    return pressKeys(this.driver, ...chords);
  }

  /** Evaluates `action(...args)` in the page. `action` is serialized, so it cannot capture variables. */
  evaluate<Args extends unknown[], Result>(action: (...args: Args) => Result, ...args: Args): Promise<Awaited<Result>> {
    return executeScript(this.driver, String(action), args);
  }

  /** Sets the viewport to `width` by `height` pixels, excluding the menu bar. */
  async resizeWindow(width: number, height: number): Promise<void> {
    await waitUntil(async () => {
      const viewport = await this.evaluate(() => ({ width: innerWidth, height: innerHeight }));
      if (viewport.width === width && viewport.height === height) return;
      const windowRect = await this.driver.sendCommand<typeof viewport>("GET", "/window/rect");
      await this.driver.sendCommand("POST", "/window/rect", {
        width,
        height: height + windowRect.height - viewport.height,
      });
      assert.fail(`viewport is ${viewport.width}x${viewport.height}, expected ${width}x${height}`);
    });
  }

  async setTheme(theme: "light" | "dark"): Promise<void> {
    await this.evaluate((name) => document.documentElement.setAttribute("data-theme", name), theme);
  }

  /** Saves a screenshot as `tests/output/NAME.png` and returns its path. */
  async saveScreenshot(name: string): Promise<string> {
    await this.evaluate(async () => void (await document.fonts.ready));
    const path = join(OUTPUT_DIRECTORY, `${name}.png`);
    mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
    writeFileSync(path, await this.driver.sendCommand<string>("GET", "/screenshot"), "base64");
    return path;
  }

  /** Asserts that no visible text or control overflows its container, and that no label is too narrow to read. */
  async checkLayout(): Promise<void> {
    await waitUntil(async () => assert.deepEqual(await this.evaluate(findLayoutErrors), []));
  }

  /** Asserts that axe reports no WCAG 2.2 AA violation in the current page. */
  async checkAccessibility(): Promise<void> {
    if (!(await this.evaluate(() => "axe" in window))) {
      await this.driver.sendCommand("POST", "/execute/sync", { script: `${axe.source}; return null;`, args: [] });
    }
    const violations = await this.evaluate(async (runOnly) => {
      const results = await (window as unknown as { axe: typeof axe }).axe.run({ runOnly });
      return results.violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
    }, WCAG_AA);
    assert.deepEqual(violations, []);
  }
}

/** Registers an end-to-end test against the desktop app. On failure, it saves a screenshot in `tests/output`. */
export function e2eTest(name: string, runTest: (app: App) => Promise<void>): void {
  test(name, async () => {
    const app = new App();
    try {
      await runTest(app);
    } catch (error) {
      await app.saveScreenshot(`failed-${name.replace(/\W+/g, "-").slice(0, 60)}`).catch(() => undefined);
      throw error;
    } finally {
      await app.close();
    }
  });
}
