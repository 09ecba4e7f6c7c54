import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import {
  type AdoptRequest,
  callEngine,
  type DiscoveredSkillDetail,
  type DiscoveredSkillReference,
  useOperation,
} from "@/api";
import {
  Button,
  DescriptionList,
  DetailPane,
  ErrorNotice,
  FilePath,
  Markdown,
  Notice,
  promptDialog,
  QueryBoundary,
  SkillIcon,
  showToast,
} from "@/controls";
import { ApprovalDialog, NameDialog } from "@/shared/install/InstallDialogs";
import { navigateTo } from "@/shared/navigation";
import { Description } from "@/shared/skills/Description";
import { Diagnostics } from "@/shared/skills/Diagnostics";
import styles from "./discovery.module.css";
import { useToolNames } from "./useToolNames";

async function adoptSkill(request: AdoptRequest): Promise<void> {
  const [outcome] = await callEngine("adopt_skills", request);
  if (outcome?.status === "needs_approval") {
    const isApproved = await promptDialog<boolean>((onAnswer) => (
      <ApprovalDialog skills={[outcome]} onAnswer={onAnswer} />
    ));
    if (isApproved) await adoptSkill({ ...request, approval: { reviewed: [outcome.hash] } });
  } else if (outcome?.status === "name_taken") {
    const name = await promptDialog<string | null>((onAnswer) => <NameDialog skill={outcome} onAnswer={onAnswer} />);
    if (name) await adoptSkill({ ...request, name });
  } else if (outcome?.failure) {
    throw outcome.failure;
  } else {
    showToast(`${outcome?.name} is in your library`, { detail: "The original stays where it is." });
  }
}

export function DiscoveredSkillPane({
  reference,
  onClose,
}: {
  reference: DiscoveredSkillReference;
  onClose: () => void;
}) {
  const detail = useOperation("get_discovered_skill", reference);
  const skill = detail.data?.skill;
  return (
    <DetailPane
      title={reference.name}
      icon={<SkillIcon size="large" icon={skill?.icon} category={skill?.category} />}
      onClose={onClose}
    >
      <QueryBoundary query={detail}>{(data) => <DiscoveredSkillContents detail={data} />}</QueryBoundary>
    </DetailPane>
  );
}

function DiscoveredSkillContents({ detail: { skill, body, in_library } }: { detail: DiscoveredSkillDetail }) {
  const adoption = useMutation({ mutationFn: () => adoptSkill({ paths: [skill.path] }) });
  const formatToolNames = useToolNames();
  return (
    <>
      <Description text={skill.description} />
      <div className="row">
        {in_library && (
          <Button onClick={() => navigateTo({ screen: "library", skill: in_library })}>Open in the Library</Button>
        )}
        {!in_library && skill.kind !== "script" && (
          <Button variant="primary" icon={Download} busy={adoption.isPending} onClick={() => adoption.mutate()}>
            Adopt into the library
          </Button>
        )}
      </div>
      <ErrorNotice error={adoption.error} />
      {skill.shadowed_by && (
        <Notice tone="warning" title="The project's skill overrides this one">
          <code>{skill.shadowed_by}</code>
        </Notice>
      )}
      <Diagnostics problems={skill.problems} />
      <DescriptionList entries={{ "Seen by": formatToolNames(skill.tools), "Uses in Claude Code": skill.uses }} />
      {skill.places.map((path) => (
        <FilePath key={path} path={path} />
      ))}
      <div className={styles.instructions}>
        <Markdown text={body} />
      </div>
    </>
  );
}
