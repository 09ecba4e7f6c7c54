import { Wrench } from "lucide-react";
import type { CheckFix, LintFinding } from "@/api";
import { Badge, Button, InlineCodeText } from "@/controls";
import { formatSentence } from "@/lib/format";
import styles from "./Editor.module.css";

const FIX_LABELS: Record<CheckFix["kind"], string> = {
  use_folder_name: "Use the folder's name",
  quote: "Put it in quotes",
  drop_repeats: "Keep the last one",
  add_frontmatter: "Add frontmatter",
  close_frontmatter: "Close it",
  trim_start: "Remove the blank start",
  save_as_utf8: "Save as plain UTF-8",
};
const MAX_FINDINGS = 100;

type FindingsProps = { findings: LintFinding[]; onShow: (line: number) => void; onFix: (fix: CheckFix) => void };

export function Findings({ findings, onShow, onFix }: FindingsProps) {
  return (
    <ul aria-label="Checks" aria-live="polite" className={styles.findings}>
      {findings.slice(0, MAX_FINDINGS).map(({ level, line, message, fix }) => (
        <li key={`${line}:${message}`} className="row">
          <Badge tone={level === "error" ? "danger" : "neutral"}>{level === "error" ? "Error" : "Advice"}</Badge>
          <button type="button" className="grow" onClick={() => onShow(line)}>
            <span className="muted">Line {line}:</span> <InlineCodeText text={formatSentence(message)} />
          </button>
          {fix && (
            <Button size="small" icon={Wrench} onClick={() => onFix(fix)}>
              {FIX_LABELS[fix.kind]}
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}
