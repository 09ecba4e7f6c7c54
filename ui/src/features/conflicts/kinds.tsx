import { TriangleAlert } from "lucide-react";
import type { ConflictKind, ConflictLevel, ReviewedConflict } from "@/api";
import { Badge } from "@/controls";

/** The reserved name that identifies the persona in a conflict's `skills`. */
export const PERSONA = "persona";

export const KIND_LABELS: Record<ConflictKind, string> = {
  contradiction: "Contradiction",
  same_job: "Same job",
  duplicate_tools: "Same server",
  missing_call: "Missing skill",
  budget: "Over budget",
  shadowed: "Shadowed",
  model_scope: "Other model",
  scope_overlap: "Same category",
};

export const isOpenWarning = ({ level, decision }: ReviewedConflict) => level === "warning" && !decision;

export function KindBadge({
  kind,
  level = "warning",
  more = 0,
}: {
  kind: ConflictKind;
  level?: ConflictLevel;
  more?: number;
}) {
  const label = more > 0 ? `${KIND_LABELS[kind]} +${more}` : KIND_LABELS[kind];
  if (level === "note") return <Badge>{label}</Badge>;
  return (
    <Badge tone={kind === "contradiction" ? "danger" : "warning"} icon={TriangleAlert}>
      {label}
    </Badge>
  );
}
