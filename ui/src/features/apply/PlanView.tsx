import type { ApplyAction, ApplyChoice, ApplyPlan } from "@/api";
import { Badge, Checkbox, CodeBlock, Disclosure, Notice } from "@/controls";
import { CopyButton } from "@/controls/CopyButton";
import { formatList, pluralize } from "@/lib/format";
import { CapabilityList } from "@/shared/skills/Capabilities";
import styles from "./apply.module.css";

const ACTION_LABELS: Record<ApplyAction, string> = { add: "Add", update: "Update", remove: "Remove" };

type PlanViewProps = {
  plan: ApplyPlan;
  choice?: ApplyChoice;
  onChoose: (choice: ApplyChoice) => void;
};

export function PlanView({ plan, choice, onChoose }: PlanViewProps) {
  const { changes, obstacles, warnings, review, also_affects, pastes, redactions } = plan;
  const canUseAlias = choice === "beside" || obstacles.some(({ skill }) => skill);
  return (
    <section aria-label="Plan" className="column">
      {obstacles.length > 0 && (
        <Notice tone="warning" title="Your own work is in the way">
          {obstacles.map(({ message }) => (
            <p key={message}>{message}.</p>
          ))}
        </Notice>
      )}
      {canUseAlias && (
        <Checkbox
          label="Write Kitbag's copy beside mine, under another name"
          hint="Otherwise the tool goes on using yours."
          checked={choice === "beside"}
          onChange={(checked) => onChoose(checked ? "beside" : "keep_mine")}
        />
      )}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {review.length > 0 && <CapabilityList review={review} />}
      {changes.length === 0 && <p className="muted">No file needs to change.</p>}
      {changes.length > 0 && (
        <ul aria-label="Changes" className={styles.changes}>
          {changes.map(({ action, part, path, skills }) => (
            <li key={`${action} ${path}`}>
              <Badge tone={action === "remove" ? "warning" : "neutral"}>
                {`${ACTION_LABELS[action]} ${part === "skill" ? pluralize(skills.length, part) : part}`}
              </Badge>
              <div className="small">
                {path}
                <div className="muted">{skills.join(", ")}</div>
              </div>
            </li>
          ))}
        </ul>
      )}
      {redactions.length > 0 && (
        <Notice title="Secrets stay out of the project">
          {redactions.map(({ path, line, variable }) => (
            <p key={`${path} ${line} ${variable}`}>{`${path}, line ${line}: written as \${${variable}}`}</p>
          ))}
        </Notice>
      )}
      {also_affects.length > 0 && <Notice>The same skills also reach {formatList(also_affects)}.</Notice>}
      {pastes.map(({ title, text }) => (
        <Disclosure key={title} summary={title}>
          <CodeBlock>{text}</CodeBlock>
          <CopyButton size="small" text={text} />
        </Disclosure>
      ))}
    </section>
  );
}
