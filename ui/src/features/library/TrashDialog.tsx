import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { callEngine, hasCode, type TrashItem, useAction, useOperation } from "@/api";
import { Button, confirmAction, Dialog, Empty, ErrorNotice, QueryBoundary, showToast, VirtualList } from "@/controls";
import { formatList, formatTimeAgo, pluralize } from "@/lib/format";

type RestoreRequest = { item: TrashItem; newName?: string };

async function restoreItem({ item: { kind, name, id, failure }, newName }: RestoreRequest) {
  const restored = await (kind === "skill"
    ? callEngine("restore_skill", { name, id, new_name: newName })
    : callEngine("restore_assistant", { assistant: id }));
  showToast(`Restored ${restored.name}`, { detail: failure ? "Only its files could be restored." : undefined });
}

export function TrashDialog({ onClose }: { onClose: () => void }) {
  const trash = useOperation("list_trash", null);
  const restoring = useMutation({ mutationFn: restoreItem });
  const emptying = useAction("empty_trash");
  const count = trash.data?.length ?? 0;
  const emptyTrash = async () => {
    const description = `This deletes ${pluralize(count, "item")} for good, with their earlier versions.`;
    if (await confirmAction({ title: "Empty the trash?", description, action: "Delete for good" }))
      emptying.mutate(null);
  };
  const footer = count > 0 && (
    <Button variant="danger" busy={emptying.isPending} onClick={emptyTrash}>
      Empty the trash
    </Button>
  );
  const collidingItem = hasCode(restoring.error, "name_taken") ? restoring.variables?.item : undefined;
  const newName = collidingItem && `${collidingItem.name}-restored`;
  return (
    <Dialog title="Trash" description="A restored skill returns to its assistants." footer={footer} onClose={onClose}>
      <ErrorNotice error={restoring.error ?? emptying.error ?? trash.data?.find(({ failure }) => failure)?.failure} />
      {collidingItem && (
        <Button onClick={() => restoring.mutate({ item: collidingItem, newName })}>Restore as {newName}</Button>
      )}
      <QueryBoundary query={trash} empty={<Empty icon={Trash2} title="The trash is empty" />}>
        {(items) => (
          <VirtualList label="Removed" count={items.length} itemHeight={44} itemKey={(index) => items[index]?.id}>
            {(index) => {
              const item = items[index];
              return item && <TrashRow item={item} onRestore={() => restoring.mutate({ item })} />;
            }}
          </VirtualList>
        )}
      </QueryBoundary>
    </Dialog>
  );
}

function TrashRow({ item, onRestore }: { item: TrashItem; onRestore: () => void }) {
  const { kind, name, description, removed_at, used_by } = item;
  const details = [
    kind === "assistant" && "Assistant",
    `Removed ${formatTimeAgo(removed_at)}`,
    used_by.length > 0 ? `Used by ${formatList(used_by)}` : description,
  ];
  return (
    <div className="row">
      <div className="grow">
        <div dir="auto" className="truncate">
          <strong>{name}</strong>
        </div>
        <div className="small muted truncate">{details.filter(Boolean).join(" · ")}</div>
      </div>
      <Button data-primary size="small" aria-label={`Restore ${name}`} onClick={onRestore}>
        Restore
      </Button>
    </div>
  );
}
