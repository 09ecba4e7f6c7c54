import assert from "node:assert/strict";
import type { Driver } from "./driver.ts";
import { findInPage, type Pattern, type Step } from "./page.ts";
import { waitUntil } from "./wait.ts";

const ELEMENT_ID_KEY = "element-6066-11e4-a52e-4f735466cecf";

const KEY_CODES: Record<string, string> = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE007",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: "\uE00D",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  End: "\uE010",
  Home: "\uE011",
  Delete: "\uE017",
};

const serializePattern = (text?: string | RegExp): Pattern | undefined =>
  text instanceof RegExp ? { source: text.source, flags: text.flags } : text;

/** Evaluates the function `source` in the page. `args` and the result are serialized as JSON. */
export function executeScript<Result>(driver: Driver, source: string, args: unknown[]): Promise<Result> {
  const script = `return (${source})(...arguments);`;
  return driver.sendCommand("POST", "/execute/sync", { script, args });
}

/** Presses `chords` in order. Each is a key name or a combination such as `Control+k`. */
export async function pressKeys(driver: Driver, ...chords: string[]): Promise<void> {
  for (const chord of chords) {
    const values = chord.split(/\+(?=.)/).map((key) => KEY_CODES[key] ?? key);
    const down = values.map((value) => ({ type: "keyDown", value }));
    const up = values.toReversed().map((value) => ({ type: "keyUp", value }));
    await driver.sendCommand("POST", "/actions", { actions: [{ type: "key", id: "keys", actions: [...down, ...up] }] });
  }
}

/** A lazy element query. Every action runs the query again and waits for a match. */
export class Locator {
  protected readonly driver: Driver;
  private readonly steps: Step[];

  constructor(driver: Driver, steps: Step[] = []) {
    this.driver = driver;
    this.steps = steps;
  }

  /** Matches by ARIA `role` and accessible `name`. A string `name` must match exactly. */
  getByRole(role: string, name?: string | RegExp): Locator {
    return this.appendStep({ role, name: serializePattern(name) });
  }

  /** Matches the innermost elements that contain `text`. */
  getByText(text: string | RegExp): Locator {
    return this.appendStep({ text: serializePattern(text) });
  }

  getByCss(css: string): Locator {
    return this.appendStep({ css });
  }

  /** Filters the matches to those that contain `text`. */
  filterByText(text: string | RegExp): Locator {
    return this.refineLastStep({ text: serializePattern(text) });
  }

  nth(index: number): Locator {
    return this.refineLastStep({ index });
  }

  async waitFor(): Promise<void> {
    await waitUntil(() => this.findFirstElement());
  }

  async waitForNone(): Promise<void> {
    await waitUntil(async () => assert.deepEqual(await this.getAllTexts(), [], `expected no match for ${this}`));
  }

  /** Returns the text of every current match, without waiting. */
  getAllTexts(): Promise<string[]> {
    return executeScript(this.driver, `(steps) => (${findInPage})(steps).map((element) => element.innerText.trim())`, [
      this.steps,
    ]);
  }

  /** Returns the DOM property `name` of the first match, such as `value` or `checked`. */
  getProperty<Value = string>(name: string): Promise<Value> {
    return waitUntil(async () => this.driver.sendCommand("GET", `${await this.getElementPath()}/property/${name}`));
  }

  async waitForFocus(): Promise<void> {
    await waitUntil(async () => assert.ok(await this.hasFocus(), `not focused: ${this}`));
  }

  /** Presses `key` until the first match has focus. */
  async tabTo(key = "Tab"): Promise<void> {
    await this.waitFor();
    await waitUntil(async () => {
      if (await this.hasFocus()) return;
      await pressKeys(this.driver, key);
      assert.fail(`${key} does not reach ${this}`);
    });
  }

  async click(): Promise<void> {
    await waitUntil(async () => {
      const isEnabledScript = "(element) => !element.disabled && element.ariaDisabled !== 'true'";
      assert.ok(
        await executeScript(this.driver, isEnabledScript, [await this.findFirstElement()]),
        `disabled: ${this}`,
      );
      await this.driver.sendCommand("POST", `${await this.getElementPath()}/click`, {});
    });
  }

  async focus(): Promise<void> {
    await waitUntil(async () =>
      executeScript(this.driver, "(element) => element.focus()", [await this.findFirstElement()]),
    );
  }

  async scrollIntoView(): Promise<void> {
    const scrollScript = "(element) => element.scrollIntoView({ block: 'center' })";
    await waitUntil(async () => executeScript(this.driver, scrollScript, [await this.findFirstElement()]));
  }

  /** Appends `text` to the value of the first match. */
  async typeText(text: string): Promise<void> {
    await waitUntil(async () => this.driver.sendCommand("POST", `${await this.getElementPath()}/value`, { text }));
  }

  /** Replaces the value of the first match with `text`. */
  async fill(text: string): Promise<void> {
    await this.focus();
    await pressKeys(this.driver, "Control+a", "Backspace");
    if (text) await this.typeText(text);
  }

  /** Selects the `<option>` whose label equals `label`. */
  async selectOption(label: string): Promise<void> {
    const selectScript = `(select, label) => {
      select.value = [...select.options].find((option) => option.label === label).value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
    }`;
    await waitUntil(async () => executeScript(this.driver, selectScript, [await this.findFirstElement(), label]));
  }

  /** Drags the pointer from the center of the first match to the center of `target`. */
  async dragTo(target: Locator): Promise<void> {
    const [from, to] = [await this.getCenter(), await target.getCenter()];
    const MOVE_COUNT = 12;
    const moves = Array.from({ length: MOVE_COUNT + 1 }, (_, step) => ({
      type: "pointerMove",
      duration: 20,
      x: Math.round(from.x + ((to.x - from.x) * step) / MOVE_COUNT),
      y: Math.round(from.y + ((to.y - from.y) * step) / MOVE_COUNT),
    }));
    const steps = [moves[0], { type: "pointerDown", button: 0 }, ...moves, { type: "pointerUp", button: 0 }];
    for (const step of steps) {
      await this.driver.sendCommand("POST", "/actions", {
        actions: [{ type: "pointer", id: "mouse", actions: [step] }],
      });
      await executeScript(this.driver, "() => new Promise((resolve) => requestAnimationFrame(() => resolve()))", []);
    }
  }

  toString(): string {
    return JSON.stringify(this.steps);
  }

  private appendStep(step: Step): Locator {
    return new Locator(this.driver, [...this.steps, step]);
  }

  private refineLastStep(step: Step): Locator {
    return new Locator(this.driver, [...this.steps.slice(0, -1), { ...this.steps.at(-1), ...step }]);
  }

  private async findFirstElement(): Promise<Record<string, string>> {
    const [element] = await executeScript<Record<string, string>[]>(this.driver, String(findInPage), [this.steps]);
    assert.ok(element, `no element matches ${this}`);
    return element;
  }

  private async hasFocus(): Promise<boolean> {
    return executeScript(this.driver, "(element) => element === document.activeElement", [
      await this.findFirstElement(),
    ]);
  }

  private async getElementPath(): Promise<string> {
    return `/element/${(await this.findFirstElement())[ELEMENT_ID_KEY]}`;
  }

  private getCenter(): Promise<{ x: number; y: number }> {
    const centerScript = `(element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    }`;
    return waitUntil(async () => executeScript(this.driver, centerScript, [await this.findFirstElement()]));
  }
}
