import { Badge } from "@/controls";
import { useLibraryPage } from "@/features/library/queries";
import { pluralize } from "@/lib/format";
import { SidebarCount } from "./SidebarItem";

export function LibraryCount() {
  const { all, updates } = useLibraryPage().data?.groups ?? {};
  return updates ? <Badge tone="accent">{pluralize(updates, "update")}</Badge> : <SidebarCount count={all} />;
}
