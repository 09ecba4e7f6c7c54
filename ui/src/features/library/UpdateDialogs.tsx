import type { UpdateOutcome } from "@/api";
import { Button, Dialog, Disclosure } from "@/controls";
import { SkillDiff } from "@/shared/diff/Diffs";
import { CapabilityList } from "@/shared/skills/Capabilities";

type ApproveUpdateDialogProps = { outcome: UpdateOutcome; onAnswer: (isApproved: boolean) => void };

export function ApproveUpdateDialog({ outcome: { name, review }, onAnswer }: ApproveUpdateDialogProps) {
  return (
    <Dialog
      title={`The update changes what ${name} can run`}
      description="This is new or different. Updating runs none of it."
      onClose={() => onAnswer(false)}
      footer={
        <>
          <Button data-autofocus onClick={() => onAnswer(false)}>
            Not now
          </Button>
          <Button variant="primary" onClick={() => onAnswer(true)}>
            Approve and update
          </Button>
        </>
      }
    >
      <CapabilityList review={review} />
      <Disclosure summary="Everything that changed">
        <SkillDiff name={name} comparison="update" />
      </Disclosure>
    </Dialog>
  );
}
