import { FolderGit2, HardDrive, Library, type LucideIcon, RefreshCw, Settings, Store } from "lucide-react";
import type { Route } from "@/shared/navigation";

export type NavigationItem = { label: string; icon: LucideIcon; route: Route; key: string };

/** The top-level screens, used by the sidebar, the command palette and the keyboard shortcuts. */
export const NAVIGATION_ITEMS = {
  marketplace: { label: "Marketplace", icon: Store, route: { screen: "marketplace" }, key: "1" },
  library: { label: "Library", icon: Library, route: { screen: "library" }, key: "2" },
  computer: { label: "On this computer", icon: HardDrive, route: { screen: "computer" }, key: "3" },
  projects: { label: "Projects", icon: FolderGit2, route: { screen: "projects" }, key: "4" },
  sources: { label: "Sources", icon: RefreshCw, route: { screen: "sources" }, key: "5" },
  settings: { label: "Settings", icon: Settings, route: { screen: "settings" }, key: "," },
} satisfies Record<string, NavigationItem>;
