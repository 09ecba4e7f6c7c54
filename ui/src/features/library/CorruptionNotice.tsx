import { useOperation } from "@/api";
import { lazyComponent } from "@/lib/lazyComponent";

const CorruptionBanner = lazyComponent(async () => (await import("./CorruptionBanner")).CorruptionBanner);

/** Shows a banner above every screen until the user restores the backup or dismisses the corruption report. */
export function CorruptionNotice() {
  const report = useOperation("get_corruption_report", null).data;
  return report && <CorruptionBanner report={report} />;
}
