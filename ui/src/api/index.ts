export { callEngine, describeError, hasCode, type Operation, type RequestOf, type ResponseOf } from "./call";
export * from "./desktop";
export { startListening, subscribeToEvent, subscribeToMenu } from "./events";
export type * from "./generated";
export {
  createQueryOptions,
  invalidateTopic,
  prefetchOperation,
  queryClient,
  useAction,
  useOperation,
} from "./queries";
export { cancelTask, useTasks } from "./tasks";
