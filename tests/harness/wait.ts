import { setTimeout as sleep } from "node:timers/promises";

const TIMEOUT_MS = Number(process.env.KITBAG_TEST_TIMEOUT_MS ?? 60_000);
const POLL_INTERVAL_MS = 50;

/** Retries `callback` until it stops throwing and returns its result. Rethrows the last error after `TIMEOUT_MS`. */
export async function waitUntil<Result>(callback: () => Result | Promise<Result>): Promise<Result> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await callback();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(POLL_INTERVAL_MS);
    }
  }
}
