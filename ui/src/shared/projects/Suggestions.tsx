import { Check, Plus } from "lucide-react";
import { type AssistantView, type Suggestion, useOperation } from "@/api";
import { Badge, Button, QueryBoundary, Section } from "@/controls";
import { createStore } from "@/lib/store";
import { useAddSkill } from "@/shared/install";
import { navigateTo } from "@/shared/navigation";
import { SkillRow } from "@/shared/skills/SkillRow";
import { ProjectSelect } from "./ProjectSelect";
import { useProjects } from "./queries";
import styles from "./Suggestions.module.css";

const REQUEST_LIMIT = 24;

type SuggestionsProps = { project: string; limit: number; view?: AssistantView; onShow: (skill: string) => void };

/**
 * Lists skill suggestions for `project`. If `view` is set, omits that assistant's skills and offers to attach the
 * rest.
 */
export function Suggestions({ project, limit, view, onShow }: SuggestionsProps) {
  const query = useOperation("suggest_skills", { project, limit: REQUEST_LIMIT }, { unwatched: !view });
  const isNew = ({ local_name }: Suggestion) => !view?.stack.some(({ name }) => name === local_name);
  return (
    <QueryBoundary query={query}>
      {(suggestions) => {
        const visible = suggestions.filter(isNew).slice(0, limit);
        if (visible.length === 0) return <p className="muted">Nothing more in the catalog suits this project.</p>;
        return (
          <ul aria-label="Suggested skills" className={styles.suggestions}>
            {visible.map((skill) => (
              <li key={skill.id} aria-label={skill.name} className="row">
                <div className="grow">
                  <SkillRow skill={skill} note={skill.reason} onClick={() => onShow(skill.id)} />
                </div>
                <AddSkillButton skill={skill} assistant={view?.id} />
              </li>
            ))}
          </ul>
        );
      }}
    </QueryBoundary>
  );
}

function AddSkillButton({ skill, assistant }: { skill: Suggestion; assistant?: string }) {
  const addition = useAddSkill(skill, assistant);
  if (skill.installed && !assistant) return <Badge icon={Check}>Installed</Badge>;
  return (
    <Button size="small" icon={Plus} busy={addition.isPending} onClick={() => addition.mutate()}>
      {assistant ? "Add" : "Install"}
    </Button>
  );
}

/** The selected project path: null before any selection, and undefined for "No project". */
const suggestionProject = createStore<string | undefined | null>(null);

/** Renders the suggestions below an assistant's stack, or nothing if no project exists. */
export function StackSuggestions({ view }: { view: AssistantView }) {
  const projects = (useProjects().data ?? []).filter(({ exists }) => exists);
  const selected = suggestionProject.useValue();
  if (projects.length === 0) return null;
  const project = (selected === null ? projects.at(-1) : projects.find(({ path }) => path === selected))?.path;
  const openSkill = (skill: string) => navigateTo({ screen: "marketplace", skill, assistant: view.id });
  const select = (
    <ProjectSelect label="Suggest for" emptyLabel="No project" value={project} onChange={suggestionProject.set} />
  );
  return (
    <Section title="Suggested for a project" actions={select}>
      {project && <Suggestions project={project} limit={4} view={view} onShow={openSkill} />}
    </Section>
  );
}
