import type { SearchRequest } from "@/api";
import { createStore } from "@/lib/store";

export type CatalogFilters = Omit<SearchRequest, "offset" | "limit">;

export const NO_FILTERS: CatalogFilters = { query: "" };

/** Stored at module level, so that the filters survive navigation. */
const filtersStore = createStore(NO_FILTERS);

export const useFilters = filtersStore.useValue;
export const resetFilters = (query = "") => filtersStore.set({ query });
export const changeFilters = (changes: Partial<CatalogFilters>) =>
  filtersStore.set({ ...filtersStore.get(), ...changes });
