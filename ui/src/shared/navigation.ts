import { createStore } from "@/lib/store";

export type AssistantTab = "skills" | "persona" | "prompt" | "connections" | "chat" | "settings";

export type Route =
  /** `skill` is a catalog id. If `assistant` is set, installing a skill also attaches it to that assistant. */
  | { screen: "marketplace"; assistant?: string; skill?: string; query?: string }
  | { screen: "sources" }
  /** If `line` is set, the editor opens the file of `skill` at that line. */
  | { screen: "library"; skill?: string; line?: number }
  | { screen: "computer" }
  | { screen: "projects"; project?: string }
  | { screen: "assistant"; assistant: string; tab?: AssistantTab }
  | { screen: "settings" };

export type RouteOf<Name extends Route["screen"]> = Extract<Route, { screen: Name }>;

const routeStore = createStore<Route>({ screen: "marketplace" });

export const useRoute = routeStore.useValue;
export const getRoute = routeStore.get;
export const navigateTo = routeStore.set;
