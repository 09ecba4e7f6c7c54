import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BINARY_DIRECTORY, Home } from "../harness/index.ts";
import { computeMedian, formatMilliseconds, printHeader, printRow, RUN_COUNT, timeCommand } from "./measure.ts";
import { writeSkills } from "./skills.ts";

const SOURCE_COUNT = 25;

function writeSources(home: Home, entryCount: number, seed: number): string[] {
  return Array.from({ length: SOURCE_COUNT }, (_, number) => {
    const directory = join(home.path, "sources", `source-${number}`);
    writeSkills(directory, Math.round(entryCount / SOURCE_COUNT), seed + number);
    return directory;
  });
}

export async function seedCatalog(home: Home, entryCount: number, seed: number): Promise<void> {
  for (const directory of writeSources(home, entryCount, seed)) await home.runCli("source", "add", directory);
}

async function benchmarkCommands(label: string, createSources: (home: Home) => string[]): Promise<void> {
  const home = new Home();
  const timeCli = (...args: string[]) => timeCommand([join(BINARY_DIRECTORY, "kitbag"), ...args], home.path, home.env);
  const measureMedianTime = (...args: string[]) =>
    computeMedian(Array.from({ length: RUN_COUNT }, () => timeCli(...args)));
  const directories = createSources(home);
  const indexingMs = directories.reduce(
    (sum, directory, number) => sum + timeCli("source", "add", directory, "--name", `s${number}`),
    0,
  );
  const search = measureMedianTime("search", "make my site load faster");
  const stack = await home.runJson<{ id: string }[]>("search", "write code and tests", "--limit", "50");
  timeCli("assistant", "create", "Bench");
  for (const [number, { id }] of stack.entries()) timeCli("add", id, "--as", `s${number}`, "--to", "Bench", "--yes");
  const commands = [
    ["conflicts", "Bench"],
    ["prompt", "Bench"],
    ["move", "Bench", "s0", "9"],
    ["update", "--dry-run"],
    ["export", "Bench", "--out", "bench.kitbag.toml"],
  ];
  const timings = commands.map((command) => measureMedianTime(...command));
  const apply = timeCli("apply", "Bench", "--tool", "claude-code", "--yes");
  printRow(label, ...[indexingMs, search, ...timings, apply].map(formatMilliseconds));
  home.removeDirectory();
}

/** Times the commands that no peer has, each in a new process. The last six use a stack of 50 skills. */
export async function benchmarkCatalog(seed: number): Promise<void> {
  printHeader("Catalog", "Index it", "search", "conflicts", "prompt", "move", "update", "export", "apply");
  const repositoriesRoot = process.env.KITBAG_BENCH_REPOSITORIES;
  if (repositoriesRoot) {
    const listChildren = (directory: string) => readdirSync(directory).map((name) => join(directory, name));
    const repositories = listChildren(repositoriesRoot).flatMap(listChildren);
    await benchmarkCommands(`${repositories.length} real repositories`, () => repositories);
  }
  for (const entryCount of [5000, 100_000]) {
    await benchmarkCommands(`${entryCount.toLocaleString("en")} entries`, (home) =>
      writeSources(home, entryCount, seed),
    );
  }
}
