import { useAction, useOperation } from "@/api";
import { Dialog, DialogButtons, ErrorNotice, openDialog, QueryBoundary } from "@/controls";
import { CapabilityList } from "@/shared/skills/Capabilities";

export function openTrustDialog(project: string): void {
  openDialog((close) => <TrustDialog project={project} onClose={close} />);
}

function TrustDialog({ project, onClose }: { project: string; onClose: () => void }) {
  const view = useOperation("get_project_view", { project }, { unwatched: true });
  const trust = useAction("trust_project", { onSuccess: onClose });
  const digest = view.data?.digest;
  return (
    <Dialog
      title="Trust this project?"
      description="Chats in it then use its own skills, hooks and servers. Kitbag asks again if what they can run changes."
      onClose={onClose}
      footer={
        <DialogButtons
          label="Trust"
          disabled={!digest}
          onClick={() => digest && trust.mutate({ project, digest })}
          focusCancel
          onCancel={onClose}
        />
      }
    >
      <QueryBoundary query={view}>
        {({ review }) =>
          review.length > 0 ? (
            <CapabilityList review={review} />
          ) : (
            <p>Kitbag found nothing in it that runs code or widens permissions.</p>
          )
        }
      </QueryBoundary>
      <ErrorNotice error={trust.error} />
    </Dialog>
  );
}
