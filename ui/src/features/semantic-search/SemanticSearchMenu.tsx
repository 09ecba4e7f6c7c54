import { FolderOpen, Sparkles, Trash2 } from "lucide-react";
import { callEngine, cancelTask, type Progress, type SemanticSearchStatus } from "@/api";
import { Button, Menu, toastError } from "@/controls";
import { formatCount, pluralize } from "@/lib/format";

type SemanticSearchMenuProps = { status?: SemanticSearchStatus; task?: Progress; onChooseDirectory: () => void };

export function SemanticSearchMenu({ status, task, onChooseDirectory }: SemanticSearchMenuProps) {
  const percent = task?.total ? ` ${Math.floor((100 * task.done) / task.total)}%` : "";
  const label = task ? `${status?.on ? "Indexing" : "Downloading"}${percent}` : "Meaning is on";
  return (
    <Menu
      trigger={
        <Button size="small" variant="quiet" icon={Sparkles}>
          {label}
        </Button>
      }
      items={
        status?.on
          ? [
              !task && { heading: `${formatCount(status.indexed)} of ${pluralize(status.skills, "skill")} indexed` },
              { label: "Use the model in a folder…", icon: FolderOpen, onSelect: onChooseDirectory },
              {
                label: "Turn off and delete the model",
                icon: Trash2,
                onSelect: () => callEngine("disable_semantic_search").catch(toastError),
              },
            ]
          : [task && { label: "Cancel the download", onSelect: () => cancelTask(task).catch(toastError) }]
      }
    />
  );
}
