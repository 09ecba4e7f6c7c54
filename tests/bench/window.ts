import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Driver } from "../harness/driver.ts";
import { App, BINARY_DIRECTORY } from "../harness/index.ts";
import { seedCatalog } from "./catalog.ts";
import { type Action, timeInPage, waitForPaint } from "./in-page.ts";
import { computeMedian, formatMilliseconds, printHeader, printRow, RUN_COUNT } from "./measure.ts";
import { writeSkills } from "./skills.ts";

const QUERIES = ["s", "test", "postgres index", "make my site load faster", "reveiw a pul request", "ro", "video"];
const CONFLICTING_SKILLS = ["tdd", "quick-prototype"];
const STACK_SIZE = 20;
const LAUNCH_COUNT = 15;
const IDLE_DELAY_MS = 3000;
const COLUMNS = ["Launch", "Memory", "Keystroke", "Library", "Install", "Mute", "Drop", "Outside edit"];

/** The variables of `src-tauri/src/rendering.rs`, set here so that they also apply to the baseline window. */
const RENDERING_ENV = {
  "As Kitbag draws without a GPU": { WEBKIT_DISABLE_COMPOSITING_MODE: "1", WEBKIT_SKIA_ENABLE_CPU_RENDERING: "1" },
  "With WebKit emulating a GPU": { WEBKIT_DISABLE_COMPOSITING_MODE: "0", WEBKIT_SKIA_ENABLE_CPU_RENDERING: "0" },
};

type RenderingMode = keyof typeof RENDERING_ENV;

/** Exposes `driver`, so that a benchmark can launch a program without the waits of `App.openWindow`. */
class TimedApp extends App {
  declare readonly driver: Driver;

  constructor(renderingMode: RenderingMode) {
    super();
    Object.assign(this.home.env, RENDERING_ENV[renderingMode]);
  }

  timeAction(action: Action, observedSelector: string): Promise<number> {
    return this.evaluate(timeInPage, action, observedSelector);
  }
}

/** Returns the total proportional set size in MB of the window processes that descend from `pid`. */
function measureWindowMemory(pid = process.pid): number {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
  );
  const isWindowProcess = /^(kitbag|empty_window|WebKitWebProces|WebKitNetwork|WebKitGPU)/.test(
    readFileSync(`/proc/${pid}/comm`, "utf8"),
  );
  const processMegabytes = isWindowProcess
    ? Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1024
    : 0;
  return children.reduce((sum, child) => sum + measureWindowMemory(Number(child)), processMegabytes);
}

async function measureMedian(count: number, measure: (run: number) => Promise<number>): Promise<number> {
  const timings = [];
  for (let run = 0; run < count; run++) timings.push(await measure(run));
  return computeMedian(timings);
}

/** Returns the milliseconds from launching `program` until `selector` is painted. The window stays open. */
async function timeLaunch(app: TimedApp, program: string, selector: string): Promise<number> {
  await app.driver.closeWindow();
  await sleep(500);
  const startTime = Date.now();
  await app.driver.openWindow(join(BINARY_DIRECTORY, program));
  return (await app.evaluate(waitForPaint, selector, "")) - startTime;
}

/** Returns launch time and memory, each with its overhead over an empty window. Launches alternate to cancel drift. */
async function compareLaunches(app: TimedApp): Promise<string[]> {
  const [launchEmpty, launchKitbag] = [
    () => timeLaunch(app, "empty_window", "main"),
    () => timeLaunch(app, "kitbag-desktop", "main article"),
  ];
  const timings = [];
  for (let run = 0; run < LAUNCH_COUNT; run++)
    timings.push({ baseline: await launchEmpty(), time: await launchKitbag() });
  const measureMemory = async (open: () => Promise<number>) => {
    await open();
    await sleep(IDLE_DELAY_MS);
    return Math.round(measureWindowMemory());
  };
  const [baseline, memory] = [await measureMemory(launchEmpty), await measureMemory(launchKitbag)];
  const overheadMs = Math.round(computeMedian(timings.map(({ baseline, time }) => time - baseline)));
  return [
    `${formatMilliseconds(computeMedian(timings.map(({ time }) => time)))} (+${overheadMs})`,
    `${memory} MB (+${memory - baseline})`,
  ];
}

async function seedHome({ home }: TimedApp, entryCount: number, installedCount: number, seed: number): Promise<void> {
  await seedCatalog(home, entryCount - installedCount, seed);
  const names = writeSkills(join(home.path, "installed"), installedCount, seed + 999);
  await home.runCli("source", "add", "./installed");
  await home.runCli("add", "./installed", "--all", "--yes");
  await home.runCli("assistant", "create", "Bench");
  await home.runCli("attach", "Bench", ...names.slice(0, STACK_SIZE - CONFLICTING_SKILLS.length));
  for (const name of CONFLICTING_SKILLS) await home.runCli("add", `kitbag:${name}`, "--to", "Bench");
}

async function timeStack(app: TimedApp): Promise<number[]> {
  await app.navigateTo("Bench");
  await app.getByRole("switch", `Use ${CONFLICTING_SKILLS[1]}`).waitFor();
  const mute = await measureMedian(RUN_COUNT + 1, () =>
    app.timeAction({ click: `[aria-label='Use ${CONFLICTING_SKILLS[1]}']` }, "aside"),
  );
  const getHandleSelector = (run: number) => `[aria-label='Reorder ${CONFLICTING_SKILLS[run % 2]}']`;
  const drop = await measureMedian(RUN_COUNT, (run) =>
    app.timeAction({ drag: getHandleSelector(run), onto: getHandleSelector(run + 1) }, "aside"),
  );
  return [mute, drop];
}

async function timeExternalEdit(app: TimedApp): Promise<number> {
  await app.navigateTo("Library");
  const skills = join(app.home.path, ".kitbag/skills");
  const file = join(skills, readdirSync(skills).sort()[0] ?? "", "SKILL.md");
  const text = readFileSync(file, "utf8");
  return measureMedian(RUN_COUNT, async (run) => {
    await sleep(IDLE_DELAY_MS / 3);
    const startTime = Date.now();
    writeFileSync(file, text.replace("description: ", `description: Edit ${run}. `));
    return (await app.evaluate(waitForPaint, "main [aria-posinset]", `Edit ${run}.`)) - startTime;
  });
}

async function benchmarkScenario(
  renderingMode: RenderingMode,
  entryCount: number,
  installedCount: number,
  seed: number,
): Promise<void> {
  const app = new TimedApp(renderingMode);
  await seedHome(app, entryCount, installedCount, seed);
  await app.openWindow();
  const launchCells = await compareLaunches(app);
  const typing = await measureMedian(QUERIES.length, (run) =>
    app.timeAction({ type: QUERIES[run] ?? "" }, "main article"),
  );
  const library = await measureMedian(RUN_COUNT, async () => {
    await app.restartWindow();
    await sleep(IDLE_DELAY_MS);
    return app.timeAction({ click: "nav button", text: "Library" }, "main [aria-posinset]");
  });
  await app.navigateTo("Marketplace");
  await app.getByRole("article").nth(0).waitFor();
  const install = await measureMedian(RUN_COUNT, () =>
    app.timeAction({ click: "main article button", text: "Install" }, "main article"),
  );
  const timings = [typing, library, install, ...(await timeStack(app)), await timeExternalEdit(app)];
  const state = `${entryCount.toLocaleString("en")} entries, ${installedCount.toLocaleString("en")} installed`;
  printRow(state, ...launchCells, ...timings.map(formatMilliseconds));
  await app.close();
}

/** Measures the desktop app, with an empty window as the baseline. */
export async function benchmarkWindow(seed: number): Promise<void> {
  printHeader("As Kitbag draws without a GPU", ...COLUMNS);
  await benchmarkScenario("As Kitbag draws without a GPU", 5000, 10, seed);
  await benchmarkScenario("As Kitbag draws without a GPU", 5000, 2500, seed);
  await benchmarkScenario("As Kitbag draws without a GPU", 100_000, 25_000, seed);
  printHeader("With WebKit emulating a GPU", ...COLUMNS);
  await benchmarkScenario("With WebKit emulating a GPU", 5000, 2500, seed);
}
