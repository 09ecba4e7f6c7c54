import { useState } from "react";
import type { InstallOutcome } from "@/api";
import { Dialog, DialogButtons, Disclosure, Field, Input } from "@/controls";
import { pluralize } from "@/lib/format";
import { CapabilityList } from "@/shared/skills/Capabilities";

const MAX_EXPANDED_SKILLS = 5;

export function ApprovalDialog({
  skills,
  onAnswer,
}: {
  skills: InstallOutcome[];
  onAnswer: (isApproved: boolean) => void;
}) {
  const singleSkill = skills.length === 1 ? skills[0] : undefined;
  return (
    <Dialog
      title={`${singleSkill?.name ?? pluralize(skills.length, "skill")} can run code or widen permissions`}
      description="Installing runs nothing. This can happen once the skill is used:"
      onClose={() => onAnswer(false)}
      footer={
        <DialogButtons label="Approve and install" onClick={() => onAnswer(true)} onCancel={() => onAnswer(false)} />
      }
    >
      {singleSkill ? (
        <CapabilityList review={singleSkill.review} />
      ) : (
        skills.map(({ path, name, review }) => (
          <Disclosure key={path} summary={<strong>{name}</strong>} defaultOpen={skills.length <= MAX_EXPANDED_SKILLS}>
            <CapabilityList review={review} />
          </Disclosure>
        ))
      )}
    </Dialog>
  );
}

export function NameDialog({ skill, onAnswer }: { skill: InstallOutcome; onAnswer: (name: string | null) => void }) {
  const [name, setName] = useState(skill.suggested_name ?? "");
  return (
    <Dialog
      size="small"
      title={`You have a different skill named ${skill.name}`}
      description="It stays as it is. Give this one another name to keep both."
      onClose={() => onAnswer(null)}
      onSubmit={() => onAnswer(name)}
      footer={<DialogButtons label="Install" disabled={!name.trim()} onCancel={() => onAnswer(null)} />}
    >
      <Field label="Name" hint="It names the folder, the heading in the prompt and the /command.">
        <Input value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
    </Dialog>
  );
}
