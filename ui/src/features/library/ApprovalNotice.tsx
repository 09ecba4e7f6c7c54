import { useAction, useOperation } from "@/api";
import { Button, Notice, showToast, toastError } from "@/controls";
import { CapabilityList } from "@/shared/skills/Capabilities";

/** Lists the unapproved capabilities of the skill `name`. Approval is bound to the hash of the listed files. */
export function ApprovalNotice({ name }: { name: string }) {
  const pending = useOperation("get_pending_approval", { name }).data;
  const approval = useAction("approve_skill", { onSuccess: () => showToast(`Approved ${name}`), onError: toastError });
  if (!pending || pending.review.length === 0) return null;
  return (
    <section aria-label="Waiting for your approval" className="column">
      <Notice tone="warning" title="Waiting for your approval">
        This changed outside Kitbag. The skill is not applied or run until you approve it.
      </Notice>
      <CapabilityList review={pending.review} />
      <div className="row">
        <Button busy={approval.isPending} onClick={() => approval.mutate({ name, hash: pending.hash })}>
          Approve
        </Button>
      </div>
    </section>
  );
}
