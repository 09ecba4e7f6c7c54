import { useQueries } from "@tanstack/react-query";
import { useCallback, useState } from "react";
import { type CatalogItem, createQueryOptions, prefetchOperation, useOperation } from "@/api";
import { type CatalogFilters, NO_FILTERS } from "./filters";

const PAGE_SIZE = 60;

const createRequest = (filters: CatalogFilters, page: number) => ({
  ...filters,
  offset: page * PAGE_SIZE,
  limit: PAGE_SIZE,
});

export const prefetchFirstCards = () => prefetchOperation("search_catalog", createRequest(NO_FILTERS, 0));

/** Returns the catalog's skill count, from the cache entry of the unfiltered first page. */
export function useCatalogSize(): number | undefined {
  return useOperation("search_catalog", createRequest(NO_FILTERS, 0)).data?.catalog_size;
}

/** Queries the first page, which contains the counts, and the pages around the visible range. */
export function useCatalogPages(filters: CatalogFilters) {
  const firstPage = useOperation("search_catalog", createRequest(filters, 0), { keepPrevious: true });
  const [range, setRange] = useState({ from: 0, to: 0 });
  const lastPage = firstPage.isPlaceholderData ? 0 : Math.ceil((firstPage.data?.total ?? 0) / PAGE_SIZE) - 1;
  const pageIndexes = [];
  for (let page = Math.max(1, range.from); page <= Math.min(range.to, lastPage); page++) pageIndexes.push(page);
  const pageQueries = useQueries({
    queries: pageIndexes.map((page) => ({
      ...createQueryOptions("search_catalog", createRequest(filters, page)),
      gcTime: 10_000,
    })),
  });
  const pages = new Map(pageIndexes.map((page, index) => [page, pageQueries[index]?.data])).set(0, firstPage.data);
  const onRange = useCallback((firstIndex: number, lastIndex: number) => {
    const [from, to] = [Math.floor(firstIndex / PAGE_SIZE), Math.floor((lastIndex + PAGE_SIZE / 4) / PAGE_SIZE)];
    setRange((previous) => (previous.from === from && previous.to === to ? previous : { from, to }));
  }, []);
  return {
    firstPage,
    failedPage: pageQueries.find((page) => page.error),
    onRange,
    getCard: (index: number): CatalogItem | undefined =>
      pages.get(Math.floor(index / PAGE_SIZE))?.cards[index % PAGE_SIZE],
  };
}
