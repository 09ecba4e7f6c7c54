import { type LibraryFilter, useOperation } from "@/api";
import { createStore } from "@/lib/store";

export const NO_FILTER: LibraryFilter = { query: "", group: "all" };

/** Stored at module level, so that the filter survives navigation. */
export const filterStore = createStore(NO_FILTER);

/** The granularity, in rows, of page offsets. */
export const PAGE_STEP = 40;

/** Queries one page of the library and the group counts. The sidebar shares the first page's cache entry. */
export function useLibraryPage(filter = NO_FILTER, offset = 0) {
  const request = { ...filter, offset, limit: 3 * PAGE_STEP };
  return useOperation("get_library_page", request, { keepPrevious: true });
}

export function useInstalledSkill(name: string) {
  return useOperation("get_installed_skill", { name });
}
