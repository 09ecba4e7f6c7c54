import { Download } from "lucide-react";
import { useEffect, useState } from "react";
import { subscribeToFileDrag } from "@/api";
import { toastError } from "@/controls";
import { importAssistant } from "@/features/sharing/actions";
import { installSkills } from "@/shared/install";
import { getRoute } from "@/shared/navigation";
import styles from "./App.module.css";

/**
 * Installs `paths` sequentially, since each may prompt. If the route has an assistant, also attaches the skills to
 * it.
 */
async function installDroppedPaths(paths: string[]): Promise<void> {
  const route = getRoute();
  const assistant = "assistant" in route ? route.assistant : undefined;
  for (const path of paths) {
    if (path.endsWith(".kitbag.toml")) importAssistant(path);
    else await installSkills({ from: path, assistant }).catch(toastError);
  }
}

export function DropZone() {
  const [isDragOver, setDragOver] = useState(false);
  useEffect(() => {
    const subscription = subscribeToFileDrag((drag) => {
      setDragOver(drag.type === "enter" && drag.paths.length > 0);
      if (drag.type === "drop") void installDroppedPaths(drag.paths);
    });
    return () => void subscription.then((unsubscribe) => unsubscribe());
  }, []);
  if (!isDragOver) return null;
  return (
    <div className={styles.dropZone} role="status">
      <Download />
      <strong>Drop to install</strong>
      <span>A skill's folder, a SKILL.md, an archive, or a shared assistant</span>
    </div>
  );
}
