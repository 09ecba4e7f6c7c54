import type { Usage } from "@/api";
import { formatCount } from "@/lib/format";

/** Formats the total token usage of `turns`, with the cost if the provider reported one. */
export function formatUsage(turns: readonly Usage[]): string {
  const sumField = (field: keyof Usage) => turns.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const tokens = `${formatCount(sumField("input_tokens"))} tokens in, ${formatCount(sumField("output_tokens"))} out`;
  const cost = sumField("cost");
  return cost > 0 ? `${tokens} · about $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : tokens;
}
