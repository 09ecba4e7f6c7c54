import { type ComponentType, useEffect } from "react";
import { MarketplaceScreen } from "@/features/marketplace/MarketplaceScreen";
import { lazyComponent } from "@/lib/lazyComponent";
import type { Route, RouteOf } from "@/shared/navigation";

type ScreenComponent<Name extends Route["screen"]> = ComponentType<{ route: RouteOf<Name> }> & { preload?: () => void };

const PRELOAD_DELAY_MS = 500;

/** Only the initial screen, `marketplace`, is in the entry chunk. */
const SCREENS: { [Name in Route["screen"]]: ScreenComponent<Name> } = {
  marketplace: MarketplaceScreen,
  library: lazyComponent(async () => (await import("@/features/library/LibraryScreen")).LibraryScreen),
  sources: lazyComponent(async () => (await import("@/features/sources/SourcesScreen")).SourcesScreen),
  computer: lazyComponent(async () => (await import("@/features/discovery/DiscoveryScreen")).DiscoveryScreen),
  projects: lazyComponent(async () => (await import("@/features/projects/ProjectsScreen")).ProjectsScreen),
  assistant: lazyComponent(async () => (await import("@/features/assistants/AssistantScreen")).AssistantScreen),
  settings: lazyComponent(async () => (await import("./settings/SettingsScreen")).SettingsScreen),
};

export function preloadScreen(name: Route["screen"]): void {
  SCREENS[name].preload?.();
}

/** Preloads the Library chunk after startup, because its keyboard shortcut bypasses the preload on hover. */
export function usePreloadedLibrary(): void {
  useEffect(() => {
    const timer = setTimeout(preloadScreen, PRELOAD_DELAY_MS, "library");
    return () => clearTimeout(timer);
  }, []);
}

export function CurrentScreen({ route }: { route: Route }) {
  const Screen = SCREENS[route.screen] as ComponentType<{ route: Route }>;
  return <Screen route={route} />;
}
