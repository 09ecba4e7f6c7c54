import { Bot } from "lucide-react";
import { type SharedFile, useOperation } from "@/api";
import { Button, ErrorNotice, Notice } from "@/controls";
import { exportAssistant, importAssistant } from "./actions";

function getSyncAction({ path, name, standing }: SharedFile) {
  const reviewImport = () => importAssistant(path);
  return {
    imported: undefined,
    new: {
      title: `This project shares the assistant ${name}`,
      text: "Import it to work with the same skills and prompt as your team.",
      button: "Review and import",
      run: reviewImport,
    },
    different: {
      title: `This project has another version of ${name}`,
      text: "See what differs from yours before anything changes.",
      button: "Review the changes",
      run: reviewImport,
    },
    behind: {
      title: `You have changed ${name} since you exported it here`,
      text: "Your team gets the changes with a new export.",
      button: "Export again",
      run: () => exportAssistant(name, path),
    },
  }[standing];
}

/** Renders an import or export action for each shared assistant file in `project` that differs from the local copy. */
export function ProjectImports({ project }: { project: string }) {
  const files = useOperation("find_shared_files", { project }, { unwatched: true });
  return files.data?.map((file) => {
    if (file.failure) return <ErrorNotice key={file.path} error={file.failure} onRetry={files.refetch} />;
    const syncAction = getSyncAction(file);
    if (!syncAction) return null;
    const action = (
      <Button size="small" onClick={syncAction.run}>
        {syncAction.button}
      </Button>
    );
    return (
      <Notice key={file.path} tone="accent" icon={Bot} title={syncAction.title} action={action}>
        {syncAction.text}
      </Notice>
    );
  });
}
