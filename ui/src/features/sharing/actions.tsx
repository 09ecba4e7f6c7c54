import { openDialog } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";

const ExportDialog = lazyComponent(async () => (await import("./ExportDialog")).ExportDialog);
const ImportDialog = lazyComponent(async () => (await import("./ImportDialog")).ImportDialog);

export function exportAssistant(name: string, file?: string): void {
  openDialog((close) => <ExportDialog name={name} formats={["kitbag", "claude-plugin"]} file={file} onClose={close} />);
}

export function saveSkillAsZip(name: string): void {
  openDialog((close) => <ExportDialog name={name} formats={["zip"]} onClose={close} />);
}

/** Opens the import dialog, which prompts for a file if `path` is unset. */
export function importAssistant(path?: string): void {
  openDialog((close) => <ImportDialog path={path} onClose={close} />);
}
