import {
  Copy,
  FilePlus,
  FolderInput,
  Import,
  Link,
  type LucideIcon,
  MessageSquare,
  Monitor,
  Moon,
  Plus,
  RefreshCw,
  ScrollText,
  Share2,
  Sun,
  Trash2,
  UserPen,
} from "lucide-react";
import { type AssistantView, callEngine, type Theme } from "@/api";
import { toastError } from "@/controls";
import { openApplyDialog } from "@/features/apply/ApplyButtons";
import { duplicateAssistant, openAddSkillsDialog, openNewAssistantDialog } from "@/features/assistants/actions";
import { openNewSkillDialog, openTrash } from "@/features/library/actions";
import { checkForUpdates } from "@/features/library/updates";
import { exportAssistant, importAssistant } from "@/features/sharing/actions";
import { openLinkDialog } from "@/features/sources/actions";
import { MODIFIER } from "@/lib/keys";
import { useAssistant } from "@/shared/assistants/queries";
import { type AssistantTab, navigateTo, useRoute } from "@/shared/navigation";
import { NAVIGATION_ITEMS } from "@/shared/navigationItems";

export type PaletteCommand = {
  id?: string;
  label: string;
  icon: LucideIcon;
  note?: string;
  keys?: string;
  run: () => void;
};

/** Returns the commands that apply to the current route. */
export function useCommands(): PaletteCommand[] {
  const route = useRoute();
  const assistant = useAssistant(route.screen === "assistant" ? route.assistant : undefined).data;
  const createThemeAction = (theme: Theme) => () => void callEngine("save_preferences", { theme }).catch(toastError);
  return [
    ...(assistant ? listAssistantCommands(assistant) : []),
    { label: "New assistant", icon: Plus, keys: `${MODIFIER}N`, run: openNewAssistantDialog },
    { label: "Import an assistant", icon: Import, run: () => importAssistant() },
    { label: "Add from link", icon: Link, keys: `${MODIFIER}L`, run: () => openLinkDialog() },
    { label: "New skill", icon: FilePlus, keys: `${MODIFIER}Shift+N`, run: openNewSkillDialog },
    ...Object.values(NAVIGATION_ITEMS).map(({ label, icon, key, route: destination }) => ({
      label: `Go to ${label}`,
      icon,
      keys: `${MODIFIER}${key}`,
      run: () => navigateTo(destination),
    })),
    { label: "Check for updates", icon: RefreshCw, run: () => checkForUpdates().catch(toastError) },
    { label: "Open the trash", icon: Trash2, run: openTrash },
    { label: "Use the light theme", icon: Sun, run: createThemeAction("light") },
    { label: "Use the dark theme", icon: Moon, run: createThemeAction("dark") },
    { label: "Use the system's theme", icon: Monitor, run: createThemeAction("system") },
  ];
}

function listAssistantCommands({ id: assistant, name }: AssistantView): PaletteCommand[] {
  const createTabAction = (tab: AssistantTab) => () => navigateTo({ screen: "assistant", assistant, tab });
  return [
    { label: "Add skills", icon: Plus, run: () => openAddSkillsDialog(assistant) },
    { label: "Chat", icon: MessageSquare, run: createTabAction("chat") },
    { label: "Apply to a tool", icon: FolderInput, run: () => openApplyDialog({ name, assistant }) },
    { label: "Edit the persona", icon: UserPen, run: createTabAction("persona") },
    { label: "See the prompt", icon: ScrollText, run: createTabAction("prompt") },
    { label: "Export this assistant", icon: Share2, run: () => exportAssistant(name) },
    { label: "Duplicate this assistant", icon: Copy, run: () => duplicateAssistant(assistant) },
  ];
}
