import { createStore } from "@/lib/store";
import { navigateTo } from "@/shared/navigation";

/** The project whose skills are scanned in addition to the user-level skills. */
export const scannedProject = createStore<string | undefined>(undefined);

export function openDiscovery(project: string): void {
  scannedProject.set(project);
  navigateTo({ screen: "computer" });
}
