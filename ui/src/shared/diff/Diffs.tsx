import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { callEngine, type FileChange, type FileDiff, type SkillComparison } from "@/api";
import { Badge, Button, Dialog, Disclosure, Loading, openDialog, QueryBoundary } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";

export const TextDiff = lazyComponent(
  async () => (await import("./TextDiff")).TextDiff,
  () => <Loading />,
);

const CHANGE_LABELS: Record<FileChange, string> = { added: "Added", removed: "Removed", changed: "Changed" };
const MAX_EXPANDED_FILES = 3;

type SkillDiffProps = { name: string; comparison: SkillComparison };

function getSideLabels(comparison: SkillComparison): [string, string] {
  if (comparison === "edits") return ["As published", "Yours"];
  return comparison === "update" ? ["As installed", "New version"] : ["Then", "Now"];
}

export function SkillDiff({ name, comparison }: SkillDiffProps) {
  // An upstream change emits no event, so the diff is not cached.
  const queryFn = () => callEngine("diff_skill", { name, comparison });
  const files = useQuery({ queryKey: ["diff_skill", name, comparison], queryFn, gcTime: 0 });
  return (
    <QueryBoundary query={files} empty={<p className="muted">Nothing differs.</p>}>
      {(diffs) =>
        diffs.map((file, index) => (
          <FileChanges
            key={file.path}
            file={file}
            labels={getSideLabels(comparison)}
            isOpen={index < MAX_EXPANDED_FILES}
          />
        ))
      }
    </QueryBoundary>
  );
}

type FileChangesProps = { file: FileDiff; labels: [string, string]; isOpen: boolean };

export function FileChanges({ file: { path, change, texts, executable }, labels, isOpen }: FileChangesProps) {
  const summary = (
    <span className="row">
      <code className="truncate">{path}</code>
      <Badge>{CHANGE_LABELS[change]}</Badge>
      {executable !== null && <Badge>{executable ? "Now executable" : "No longer executable"}</Badge>}
    </span>
  );
  const difference = executable === null ? "Only its line ends or its encoding differ." : "Its text is the same.";
  const sameText = change === "changed" ? difference : "It is empty.";
  return (
    <Disclosure summary={summary} defaultOpen={isOpen}>
      {texts && texts[0] !== texts[1] ? (
        <TextDiff before={texts[0]} after={texts[1]} labels={labels} />
      ) : (
        <p className="muted">{texts ? sameText : "It is not text, or is too large to show."}</p>
      )}
    </Disclosure>
  );
}

/** Opens `content` in a large dialog, with `action` as its primary button. */
export function showDiff(title: string, content: ReactNode, action?: { label: string; run: () => void }): void {
  openDialog((close) => {
    const runAction = () => {
      close();
      action?.run();
    };
    const footer = action && (
      <Button variant="primary" onClick={runAction}>
        {action.label}
      </Button>
    );
    return (
      <Dialog size="large" title={title} footer={footer} onClose={close}>
        {content}
      </Dialog>
    );
  });
}
