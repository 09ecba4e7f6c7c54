import { FolderOpen } from "lucide-react";
import { revealPath } from "@/api";
import { IconButton } from "./Button";
import { toastError } from "./Toast";

export function showInFileManager(path: string): void {
  // The system error contains only a D-Bus service name or an error number, so replace it.
  revealPath(path).catch(() => toastError(new Error(`No file manager could show ${path}`)));
}

export function FilePath({ path }: { path: string }) {
  return (
    <span className="row">
      <code>{path}</code>
      <IconButton
        icon={FolderOpen}
        label={`Show ${path} in the file manager`}
        onClick={() => showInFileManager(path)}
      />
    </span>
  );
}
