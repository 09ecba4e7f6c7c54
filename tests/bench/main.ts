import { cpus } from "node:os";
import { benchmarkCatalog } from "./catalog.ts";
import { benchmarkPeers } from "./comparison.ts";
import { benchmarkWindow } from "./window.ts";

const SUITES = { peers: benchmarkPeers, catalog: benchmarkCatalog, window: benchmarkWindow };

// The default seed varies per run, so that the code cannot be tuned to one data set.
const seed = Number(process.env.KITBAG_BENCH_SEED ?? Date.now() % 100_000);
const requestedSuites = process.argv.slice(2);

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, seed ${seed}`);
for (const [name, runSuite] of Object.entries(SUITES)) {
  if (requestedSuites.length === 0 || requestedSuites.includes(name)) await runSuite(seed);
}
