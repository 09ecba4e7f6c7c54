import { ChevronDown, Ellipsis, FolderGit2, FolderInput, FolderOpen, ListX, Plus, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { callEngine, type Project, type ProjectView, useOperation } from "@/api";
import {
  Button,
  Chip,
  Empty,
  IconButton,
  Menu,
  Notice,
  openDialog,
  QueryBoundary,
  Screen,
  Section,
  Switch,
  showInFileManager,
  showToast,
  toastError,
} from "@/controls";
import { AppliedIn } from "@/features/apply/AppliedList";
import { openApplyDialog } from "@/features/apply/ApplyButtons";
import { openDiscovery } from "@/features/discovery/state";
import { SkillPane } from "@/features/marketplace/SkillPane";
import { ProjectImports } from "@/features/sharing/ProjectImports";
import { pluralize } from "@/lib/format";
import { useAssistants } from "@/shared/assistants/queries";
import { navigateTo, type RouteOf } from "@/shared/navigation";
import { openAddProjectDialog } from "@/shared/projects/DirectoryDialog";
import { useProjects } from "@/shared/projects/queries";
import { Suggestions } from "@/shared/projects/Suggestions";
import { openTrustDialog } from "@/shared/projects/TrustDialog";
import { NewProjectSkillDialog } from "./NewProjectSkillDialog";
import { Technologies } from "./Technologies";

const openProject = (project: string) => navigateTo({ screen: "projects", project });

export function ProjectsScreen({ route }: { route: RouteOf<"projects"> }) {
  const projects = useProjects();
  const current = projects.data?.find(({ path }) => path === route.project) ?? projects.data?.[0];
  const [skill, setSkill] = useState<string>();
  const addButton = (
    <Button icon={Plus} variant={current ? "default" : "primary"} onClick={() => openAddProjectDialog(openProject)}>
      Add project
    </Button>
  );
  const empty = (
    <Empty icon={FolderGit2} title="No projects yet" actions={addButton}>
      Add a folder that you work in, to get skills for what it is built with and to apply an assistant there.
    </Empty>
  );
  return (
    <Screen
      title="Projects"
      subtitle={current?.path}
      detail={skill && <SkillPane key={skill} id={skill} onShow={setSkill} />}
      actions={
        current && (
          <>
            {addButton}
            <ProjectMenu project={current} />
          </>
        )
      }
    >
      <QueryBoundary query={projects} empty={empty}>
        {(items) => (
          <>
            <div className="row wrap">
              {items.map(({ name, path }) => (
                <Chip key={path} title={path} pressed={path === current?.path} onClick={() => openProject(path)}>
                  {name}
                </Chip>
              ))}
            </div>
            {current && <ProjectDetails key={current.path} project={current.path} onShow={setSkill} />}
          </>
        )}
      </QueryBoundary>
    </Screen>
  );
}

function ProjectMenu({ project: { name, path } }: { project: Project }) {
  const removeProject = async () => {
    const removed = await callEngine("remove_project", { project: path });
    showToast(`Took ${name} off the list`, { undo: () => callEngine("restore_project", removed) });
  };
  return (
    <Menu
      trigger={<IconButton icon={Ellipsis} size="medium" variant="default" label={`More for ${name}`} />}
      items={[
        { label: "Show in the file manager", icon: FolderOpen, onSelect: () => showInFileManager(path) },
        { label: "Take off the list", icon: ListX, danger: true, onSelect: () => removeProject().catch(toastError) },
      ]}
    />
  );
}

function ProjectDetails({ project, onShow }: { project: string; onShow: (skill: string) => void }) {
  const view = useOperation("get_project_view", { project }, { unwatched: true });
  return (
    <QueryBoundary query={view}>
      {(data) => (
        <>
          <ProjectImports project={project} />
          <ProjectSkills view={data} />
          <Technologies view={data} />
          <Section title="Suggested skills">
            <Suggestions project={project} limit={8} onShow={onShow} />
          </Section>
          <ChatSettings view={data} />
        </>
      )}
    </QueryBoundary>
  );
}

function ChatSettings({ view: { path, trusted, keep_both } }: { view: ProjectView }) {
  const revokeTrust = () => callEngine("trust_project", { project: path, digest: null }).catch(toastError);
  const action = (
    <Button size="small" onClick={trusted ? revokeTrust : () => openTrustDialog(path)}>
      {trusted ? "Stop trusting" : "Review and trust"}
    </Button>
  );
  return (
    <Section title="Chats here">
      <Notice icon={trusted ? ShieldCheck : undefined} tone={trusted ? "accent" : "neutral"} action={action}>
        {trusted
          ? "Trusted: chats here use its own skills, hooks and servers."
          : "Not trusted: chats here leave its own skills, hooks and servers off."}
      </Notice>
      <Switch
        label="Keep both skills when two have one name"
        hint="Otherwise the project's skill overrides yours."
        checked={keep_both}
        onChange={(checked) => callEngine("edit_project", { project: path, keep_both: checked }).catch(toastError)}
      />
    </Section>
  );
}

function ProjectSkills({ view: { path: project } }: { view: ProjectView }) {
  const assistants = useAssistants().data ?? [];
  const total = useOperation("discover_skills", { project, limit: 0 }).data?.total ?? 0;
  const openSkillDialog = () => openDialog((close) => <NewProjectSkillDialog project={project} onClose={close} />);
  return (
    <Section title="Skills here">
      <AppliedIn project={project} />
      <div className="row wrap">
        <Menu
          align="start"
          items={assistants.map(({ id, name }) => ({
            label: name,
            onSelect: () => openApplyDialog({ name, assistant: id }, project),
          }))}
          trigger={
            <Button icon={FolderInput} iconAfter={ChevronDown} disabled={assistants.length === 0}>
              Apply an assistant
            </Button>
          }
        />
        <Button icon={Plus} onClick={openSkillDialog}>
          New skill
        </Button>
        <Button variant="link" onClick={() => openDiscovery(project)}>
          {total === 0 ? "See what tools find here" : `See the ${pluralize(total, "skill")} that tools find here`}
        </Button>
      </div>
    </Section>
  );
}
