import type { ImportPlan, ImportStep, PlannedSkill } from "@/api";
import { Badge, CodeBlock, DescriptionList, Disclosure } from "@/controls";
import { formatList, formatSentence, pluralize } from "@/lib/format";
import { FileChanges, TextDiff } from "@/shared/diff/Diffs";
import { CapabilityList } from "@/shared/skills/Capabilities";
import styles from "./sharing.module.css";

const SHORT_COMMIT_LENGTH = 7;
const SIDE_LABELS: [string, string] = ["Yours", "In the file"];
const STEP_LABELS: Record<ImportStep, string> = { install: "New", update: "Changed", keep: "Installed" };

/** Renders an import `plan`, including every capability that it would add. */
export function PlanReview({ plan }: { plan: ImportPlan }) {
  const entries = {
    Model: plan.model,
    Settled: plan.decisions > 0 && pluralize(plan.decisions, "conflict"),
    Detached: formatList(plan.detached),
  };
  const needsReview = ({ step, review }: PlannedSkill) => step === "update" || review.length > 0;
  const others = plan.skills.filter((skill) => !needsReview(skill));
  return (
    <>
      {plan.grants.length > 0 && (
        <section className="column tight" aria-label="What the assistant itself can do">
          <h3>What the assistant itself can do</h3>
          <CodeBlock>
            {plan.grants.map(({ label, text }) => (
              <div key={`${label}:${text}`}>
                <div className="muted">{formatSentence(label).replace(/\.$/, ":")}</div>
                {text}
              </div>
            ))}
          </CodeBlock>
        </section>
      )}
      <PlannedSkillList title="To review" skills={plan.skills.filter(needsReview)} />
      {Object.values(entries).some(Boolean) && <DescriptionList entries={entries} />}
      {plan.earlier_persona !== null && (
        <Disclosure defaultOpen summary="The persona changes">
          <TextDiff before={plan.earlier_persona} after={plan.persona} labels={SIDE_LABELS} />
        </Disclosure>
      )}
      {plan.earlier_persona === null && plan.persona && (
        <Disclosure summary="Persona">
          <CodeBlock>{plan.persona}</CodeBlock>
        </Disclosure>
      )}
      <PlannedSkillList
        title={pluralize(others.length, others.length < plan.skills.length ? "other skill" : "skill")}
        skills={others}
      />
    </>
  );
}

function PlannedSkillList({ title, skills }: { title: string; skills: PlannedSkill[] }) {
  if (skills.length === 0) return null;
  return (
    <section className="column tight">
      <h3>{title}</h3>
      <ol className={styles.skills}>
        {skills.map((skill) => (
          <PlannedSkillRow key={skill.name} skill={skill} />
        ))}
      </ol>
    </section>
  );
}

function PlannedSkillRow({ skill }: { skill: PlannedSkill }) {
  const { name, name_in_file, step, changes, also_used_by, source, commit, mode, enabled, review } = skill;
  const notes = [
    step !== "keep" && source && `From ${source} at ${commit?.slice(0, SHORT_COMMIT_LENGTH)}.`,
    step === "update" && "Its earlier version is kept.",
    also_used_by.length > 0 && `The change reaches ${formatList(also_used_by)} too.`,
    name !== name_in_file && `Your own ${name_in_file} stays as it is.`,
  ].filter(Boolean);
  return (
    <li className="column tight">
      <div className="row">
        <strong className="grow truncate" dir="auto">
          {name}
        </strong>
        <Badge>{enabled ? { always: "Always", "on-demand": "On demand" }[mode] : "Muted"}</Badge>
        <Badge tone={step === "keep" ? "neutral" : "accent"}>{STEP_LABELS[step]}</Badge>
      </div>
      {notes.length > 0 && <div className="small muted">{notes.join(" ")}</div>}
      <CapabilityList review={review} />
      {changes.map((file) => (
        <FileChanges key={file.path} file={file} labels={SIDE_LABELS} isOpen={false} />
      ))}
    </li>
  );
}
