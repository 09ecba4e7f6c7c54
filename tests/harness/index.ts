export { App, e2eTest } from "./app.ts";
export { BINARY_DIRECTORY, Home, REPOSITORY_ROOT } from "./home.ts";
export type { Locator } from "./locator.ts";
export { waitUntil } from "./wait.ts";
