import { subscribeToEvent } from "@/api";
import { toastError } from "@/controls";

/** Subscribes to `reconciled` events, and shows an error toast for each failed reconciliation. */
export function reportReconcileFailures(): void {
  subscribeToEvent("reconciled", ({ project, failures }) => {
    if (failures.length === 0) return;
    const message = `Some applied files ${project ? `in ${project} ` : ""}could not be updated`;
    toastError({ code: "io", message, hint: failures.map((failure) => `${failure}.`).join(" ") });
  });
}
