import {
  focusManager,
  keepPreviousData,
  notifyManager,
  QueryClient,
  queryOptions,
  type UseMutationOptions,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { invokeOperation, type Operation, type RequestOf, type ResponseOf } from "./call";
import { subscribeToEvent } from "./events";
import type { Failure, Topic } from "./generated";
import { operationTopics } from "./generated/topics";

type QueryOperation = keyof typeof operationTopics;

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: Failure;
    queryMeta: { topics: readonly Topic[] };
  }
}

// The default scheduler uses a timer, which would delay rendering a response by one frame.
notifyManager.setScheduler(queueMicrotask);

// Refetch on `focus`: the default, `visibilitychange`, does not fire when another desktop window is activated.
focusManager.setEventListener((onFocus) => {
  const listener = () => onFocus();
  window.addEventListener("focus", listener);
  return () => window.removeEventListener("focus", listener);
});

/** The engine is local and emits change events, so retries, polling and network detection are disabled. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export function createQueryOptions<Name extends QueryOperation>(operation: Name, request: RequestOf<Name>) {
  return queryOptions({
    queryKey: [operation, request],
    queryFn: () => invokeOperation(operation, request),
    meta: { topics: operationTopics[operation] },
  });
}

/** Fills the cache for a later `useOperation` with the same arguments, which also reports any error. */
export function prefetchOperation<Name extends QueryOperation>(operation: Name, request: RequestOf<Name>) {
  return queryClient.prefetchQuery(createQueryOptions(operation, request));
}

/**
 * Queries `operation`, and refetches when one of its topics is invalidated. Set `unwatched` if the response depends
 * on files that the engine does not watch; the query then also refetches on mount and on window focus.
 */
export function useOperation<Name extends QueryOperation>(
  operation: Name,
  request: RequestOf<Name>,
  { enabled = true, keepPrevious = false, unwatched = false } = {},
) {
  const options = createQueryOptions(operation, request);
  return useQuery<ResponseOf<Name>, Failure, ResponseOf<Name>, typeof options.queryKey>({
    queryKey: options.queryKey,
    queryFn: () => invokeOperation(operation, request),
    meta: options.meta,
    enabled,
    ...(unwatched && { staleTime: 0 }),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

/** Returns a mutation for `operation`. The engine's change events invalidate the affected queries. */
export function useAction<Name extends Operation>(
  operation: Name,
  options?: UseMutationOptions<ResponseOf<Name>, Failure, RequestOf<Name>>,
) {
  return useMutation({ mutationFn: (request: RequestOf<Name>) => invokeOperation(operation, request), ...options });
}

/** Invalidates every cached query that depends on `topic`. */
export function invalidateTopic(topic: Topic): void {
  const cache = queryClient.getQueryCache();
  for (const query of cache.findAll({ predicate: ({ meta }) => Boolean(meta?.topics.includes(topic)) })) {
    const invalidateQuery = () => queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
    // An initial fetch cannot be restarted and may return stale data, so invalidate after it completes.
    const isInitialFetch = query.state.data === undefined && query.state.fetchStatus === "fetching";
    void (isInitialFetch && query.promise ? query.promise.then(invalidateQuery, invalidateQuery) : invalidateQuery());
  }
}

subscribeToEvent("changed", ({ topic }) => invalidateTopic(topic));
