import { CloudOff, RefreshCw } from "lucide-react";
import type { SourceState } from "@/api";
import { useSources, useSyncTasks } from "@/features/sources/queries";
import { navigateTo, useRoute } from "@/shared/navigation";
import { SidebarItem } from "./SidebarItem";

/** The sidebar link to the Sources screen, with a summary of the sync state. */
export function SyncStatus() {
  const sources = useSources().data ?? [];
  const { overallTask, running } = useSyncTasks();
  const countByState = (expectedState: SourceState) => sources.filter(({ state }) => state === expectedState).length;
  const getStatus = () => {
    if (running.length > 0)
      return { icon: RefreshCw, note: overallTask ? `${overallTask.done} of ${overallTask.total}` : "Syncing" };
    if (countByState("offline") > 0) return { icon: CloudOff, note: "Offline" };
    if (countByState("failed") > 0) return { icon: CloudOff, note: `${countByState("failed")} not synced` };
    return { icon: RefreshCw, note: "" };
  };
  const { icon, note } = getStatus();
  return (
    <SidebarItem
      icon={icon}
      label="Sources"
      current={useRoute().screen === "sources"}
      onClick={() => navigateTo({ screen: "sources" })}
    >
      <span className="small muted">{note}</span>
    </SidebarItem>
  );
}
