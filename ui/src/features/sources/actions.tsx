import { openDialog } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";
import type { LinkOptions } from "./LinkDialog";

const LinkDialog = lazyComponent(async () => (await import("./LinkDialog")).LinkDialog);
const RegistryDialog = lazyComponent(async () => (await import("./RegistryDialog")).RegistryDialog);

export function openLinkDialog(options: LinkOptions = {}): void {
  openDialog((close) => <LinkDialog {...options} onClose={close} />);
}

/** Sends `query` to skills.sh, so it must be called only on an explicit user action. */
export function searchRegistry(query = "", assistant?: string): void {
  openDialog((close) => <RegistryDialog query={query} assistant={assistant} onClose={close} />);
}
