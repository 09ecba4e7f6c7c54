import { Bot, Plus, Search, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, ErrorNotice, IconButton } from "@/controls";
import { openNewAssistantDialog } from "@/features/assistants/actions";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import { MODIFIER } from "@/lib/keys";
import { prefetchAssistant, useAssistants } from "@/shared/assistants/queries";
import { useCatalogSize } from "@/shared/catalog/useCatalogPages";
import { navigateTo, useRoute } from "@/shared/navigation";
import { NAVIGATION_ITEMS, type NavigationItem } from "@/shared/navigationItems";
import { useProjects } from "@/shared/projects/queries";
import logo from "../../../icons/icon.svg";
import { LibraryCount } from "./LibraryCount";
import styles from "./Sidebar.module.css";
import { SidebarCount, SidebarItem } from "./SidebarItem";
import { SyncStatus } from "./SyncStatus";
import { preloadScreen } from "./screens";
import { openPalette } from "./shortcuts";

export function Sidebar() {
  return (
    <nav aria-label="Main" className={styles.sidebar}>
      <div className={styles.brand}>
        <img src={logo} alt="" width={30} height={30} />
        <span className="grow">Kitbag</span>
        <IconButton icon={Search} label={`Find anything (${MODIFIER}K)`} onClick={openPalette} />
      </div>
      <NavigationLink item={NAVIGATION_ITEMS.marketplace}>
        <SidebarCount count={useCatalogSize()} />
      </NavigationLink>
      <NavigationLink item={NAVIGATION_ITEMS.library}>
        <LibraryCount />
      </NavigationLink>
      <NavigationLink item={NAVIGATION_ITEMS.computer} />
      <NavigationLink item={NAVIGATION_ITEMS.projects}>
        <SidebarCount count={useProjects().data?.length} />
      </NavigationLink>
      <h2 className={joinClasses("eyebrow", styles.heading)}>Assistants</h2>
      <AssistantLinks />
      <SidebarItem quiet icon={Plus} label="New assistant" onClick={openNewAssistantDialog} />
      <span className="grow" />
      <SyncStatus />
      <NavigationLink item={NAVIGATION_ITEMS.settings} />
    </nav>
  );
}

function NavigationLink({ item: { label, icon, route }, children }: { item: NavigationItem; children?: ReactNode }) {
  return (
    <SidebarItem
      icon={icon}
      label={label}
      current={useRoute().screen === route.screen}
      onClick={() => navigateTo(route)}
      onPointerEnter={() => preloadScreen(route.screen)}
    >
      {children}
    </SidebarItem>
  );
}

function AssistantLinks() {
  const route = useRoute();
  const assistants = useAssistants();
  return (
    <div className={styles.assistants}>
      <ErrorNotice error={assistants.error} />
      {assistants.data?.map(({ id, name, skills, warnings }) => (
        <SidebarItem
          key={id}
          icon={Bot}
          label={name}
          current={route.screen === "assistant" && [id, name].includes(route.assistant)}
          onClick={() => navigateTo({ screen: "assistant", assistant: id })}
          onPointerEnter={() => {
            preloadScreen("assistant");
            prefetchAssistant(id);
          }}
        >
          {warnings > 0 ? (
            <Badge tone="danger" icon={TriangleAlert} title={pluralize(warnings, "warning")}>
              {warnings}
              <span className="visually-hidden">&nbsp;{warnings === 1 ? "warning" : "warnings"}</span>
            </Badge>
          ) : (
            <SidebarCount count={skills} />
          )}
        </SidebarItem>
      ))}
    </div>
  );
}
