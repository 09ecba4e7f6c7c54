import { spawnSync } from "node:child_process";

export const RUN_COUNT = 5;

export function computeMedian(values: number[]): number {
  return values.toSorted((left, right) => left - right)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Runs `program` and returns its duration in milliseconds. Throws on a non-zero exit code. */
export function timeCommand([program = "", ...args]: string[], cwd: string, env: Record<string, string>): number {
  const startTime = performance.now();
  const { status, stderr, error } = spawnSync(program, args, {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 2 ** 28,
  });
  const elapsed = performance.now() - startTime;
  if (status !== 0) throw new Error(`${program} ${args.slice(0, 4).join(" ")} failed: ${error ?? stderr}`);
  return elapsed;
}

export function formatMilliseconds(value: number | undefined): string {
  return value === undefined ? "" : `${Math.round(value).toLocaleString("en")} ms`;
}

export function printHeader(...columns: string[]): void {
  console.log();
  printRow(...columns);
  printRow(...columns.map(() => "---"));
}

export function printRow(...cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}
