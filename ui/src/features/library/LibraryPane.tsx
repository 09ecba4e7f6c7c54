import {
  ArrowUp,
  ChevronDown,
  CloudOff,
  Ellipsis,
  ExternalLink,
  FileArchive,
  FolderInput,
  FolderOpen,
  PenLine,
  Pin,
  PinOff,
  Trash2,
} from "lucide-react";
import { callEngine, type InstalledSkill } from "@/api";
import {
  Button,
  DetailPane,
  IconButton,
  Menu,
  Notice,
  QueryBoundary,
  SkillIcon,
  showInFileManager,
  toastError,
} from "@/controls";
import { InstalledTo } from "@/features/apply/AppliedList";
import { installToTool } from "@/features/apply/ApplyButtons";
import { saveSkillAsZip } from "@/features/sharing/actions";
import { formatList } from "@/lib/format";
import { SkillDiff, showDiff } from "@/shared/diff/Diffs";
import { navigateTo } from "@/shared/navigation";
import { Description } from "@/shared/skills/Description";
import { useSkillDetail } from "@/shared/skills/queries";
import { removeSkills } from "@/shared/skills/removal";
import { SkillContents } from "@/shared/skills/SkillContents";
import { ApprovalNotice } from "./ApprovalNotice";
import { AttachMenu } from "./AttachMenu";
import { editSkill, openInEditor } from "./actions";
import { useInstalledSkill } from "./queries";
import { useUpdate } from "./useUpdate";
import { Versions } from "./Versions";

export function LibraryPane({ name }: { name: string }) {
  const installed = useInstalledSkill(name);
  const skill = installed.data;
  return (
    <DetailPane
      title={name}
      subtitle={skill && [skill.source ?? "Yours", skill.version, skill.license].filter(Boolean).join(" · ")}
      icon={<SkillIcon size="large" icon={skill?.icon} category={skill?.category} />}
      onClose={() => navigateTo({ screen: "library" })}
    >
      <QueryBoundary query={installed}>
        {(data) => (
          <>
            <Description text={data.description} />
            <LibraryActions skill={data} />
            <ApprovalNotice name={name} />
            <UpstreamNotices skill={data} />
            <InstalledTo skill={name} />
            <LibrarySkillContents name={name} />
          </>
        )}
      </QueryBoundary>
    </DetailPane>
  );
}

function setPinned(name: string, pinned: boolean) {
  callEngine("pin_skills", { names: [name], pinned }).catch(toastError);
}

function LibraryActions({ skill: { name, dir, source, pinned } }: { skill: InstalledSkill }) {
  return (
    <div className="row">
      <Button variant="primary" icon={PenLine} className="grow" onClick={() => editSkill(name)}>
        Edit
      </Button>
      <AttachMenu names={[name]} trigger={<Button iconAfter={ChevronDown}>Attach to</Button>} />
      <Menu
        trigger={<IconButton icon={Ellipsis} size="medium" variant="default" label="More actions" />}
        items={[
          { label: "Install to a tool…", icon: FolderInput, onSelect: () => installToTool(name).catch(toastError) },
          { label: "Open in my editor", icon: ExternalLink, onSelect: () => openInEditor(dir) },
          { label: "Show in the file manager", icon: FolderOpen, onSelect: () => showInFileManager(dir) },
          { label: "Save as a zip", icon: FileArchive, onSelect: () => saveSkillAsZip(name) },
          source !== null && {
            label: pinned ? "Unpin" : "Pin this version",
            icon: pinned ? PinOff : Pin,
            onSelect: () => setPinned(name, !pinned),
          },
          "separator",
          {
            label: "Move to the trash",
            icon: Trash2,
            danger: true,
            onSelect: () => removeSkills([name]).catch(toastError),
          },
        ]}
      />
    </div>
  );
}

function UpstreamNotices({ skill: { name, source, modified, pinned, standing } }: { skill: InstalledSkill }) {
  const update = useUpdate();
  const runUpdate = () => update.mutate([name]);
  const showUpdate = () =>
    showDiff(`What is new in ${name}`, <SkillDiff name={name} comparison="update" />, {
      label: "Update",
      run: runUpdate,
    });
  const showEdits = () => showDiff(`Your edits to ${name}`, <SkillDiff name={name} comparison="edits" />);
  const renderLink = (label: string, onClick: () => void) => (
    <Button variant="link" onClick={onClick}>
      {label}
    </Button>
  );
  const updateButton = (
    <Button size="small" busy={update.isPending} onClick={runUpdate}>
      Update
    </Button>
  );
  return (
    <>
      {standing === "outdated" && !pinned && (
        <Notice tone="accent" icon={ArrowUp} action={updateButton}>
          There is a new version. {renderLink("See what changed", showUpdate)}
        </Notice>
      )}
      {standing === "gone" && (
        <Notice tone="warning" icon={CloudOff}>
          {source} no longer has this skill. Your copy is kept.
        </Notice>
      )}
      {pinned && (
        <Notice icon={Pin}>Pinned: updates pass it by. {renderLink("Unpin", () => setPinned(name, false))}</Notice>
      )}
      {modified && (
        <Notice icon={PenLine}>Updates keep what you changed. {renderLink("See your edits", showEdits)}</Notice>
      )}
    </>
  );
}

function LibrarySkillContents({ name }: { name: string }) {
  return (
    <QueryBoundary query={useSkillDetail(`library:${name}`)}>
      {(detail) => (
        <>
          {detail.used_by.length > 0 && <p className="small muted">Used by {formatList(detail.used_by)}</p>}
          <SkillContents detail={detail} extra={{ label: "Versions", content: <Versions name={name} /> }} />
        </>
      )}
    </QueryBoundary>
  );
}
