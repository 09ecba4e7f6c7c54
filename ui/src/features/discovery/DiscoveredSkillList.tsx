import { HardDrive, SearchX, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type DiscoveredSkillReference, type DiscoveredSkillRow, useOperation } from "@/api";
import { Badge, Disclosure, Empty, QueryBoundary, SearchBox, Select, VirtualList } from "@/controls";
import { pluralize } from "@/lib/format";
import { LIST_ROW_HEIGHT, SkillListPlaceholder, SkillListRow } from "@/shared/skills/SkillListRow";
import { useTools } from "@/shared/tools/queries";
import styles from "./discovery.module.css";
import { useToolNames } from "./useToolNames";

const PAGE_SIZE = 100;

type DiscoveredSkillListProps = {
  project?: string;
  selected?: DiscoveredSkillReference;
  onOpen: (reference: DiscoveredSkillReference) => void;
  emptyActions: ReactNode;
};

export function DiscoveredSkillList({ project, selected, onOpen, emptyActions }: DiscoveredSkillListProps) {
  const [query, setQuery] = useState("");
  const [tool, setTool] = useState("");
  const [offset, setOffset] = useState(0);
  const request = { project, query, tool: tool || undefined, offset, limit: 2 * PAGE_SIZE };
  const discovery = useOperation("discover_skills", request, { keepPrevious: true });
  const tools = useTools().filter(({ present }) => present);
  const formatToolNames = useToolNames();
  const withOffsetReset = (setValue: (value: string) => void) => (value: string) => {
    setValue(value);
    setOffset(0);
  };
  return (
    <QueryBoundary query={discovery}>
      {({ skills, offset: pageOffset, matches, total, troubles }) => (
        <div className={styles.fill}>
          {total > 0 && (
            <div className="row">
              <SearchBox
                className="grow"
                label={`Search ${pluralize(total, "skill")}`}
                value={query}
                onChange={withOffsetReset(setQuery)}
              />
              <Select
                aria-label="Tool"
                value={tool}
                onChange={withOffsetReset(setTool)}
                options={[
                  { value: "", label: "Every tool" },
                  ...tools.map(({ id, name }) => ({ value: id, label: name })),
                ]}
              />
            </div>
          )}
          {troubles.length > 0 && (
            <Disclosure summary={`Passed over ${pluralize(troubles.length, "place")}`}>
              {troubles.map(({ path, message }) => (
                <p key={path + message} className="small muted">{`${path}: ${message}`}</p>
              ))}
            </Disclosure>
          )}
          {total === 0 && (
            <Empty icon={HardDrive} title="No skills in your tools' folders" actions={emptyActions}>
              They show here as soon as a tool has one.
            </Empty>
          )}
          {total > 0 && matches === 0 && (
            <Empty icon={SearchX} title="No skill matches">
              Try other words, or another tool.
            </Empty>
          )}
          <VirtualList
            label="Found skills"
            count={matches}
            itemHeight={LIST_ROW_HEIGHT}
            resetKey={[project, query, tool].join()}
            onRange={(firstIndex) => setOffset(Math.max(0, Math.round(firstIndex / PAGE_SIZE) - 1) * PAGE_SIZE)}
          >
            {(index) => {
              const skill = skills[index - pageOffset];
              if (!skill) return <SkillListPlaceholder />;
              const { name, path } = skill;
              const isOpen = selected?.path === path && selected.name === name;
              return (
                <DiscoveredRow
                  skill={skill}
                  tools={formatToolNames(skill.tools)}
                  isOpen={isOpen}
                  onOpen={() => onOpen({ project, path, name })}
                />
              );
            }}
          </VirtualList>
        </div>
      )}
    </QueryBoundary>
  );
}

type DiscoveredRowProps = { skill: DiscoveredSkillRow; tools: string; isOpen: boolean; onOpen: () => void };

function DiscoveredRow({ skill, tools, isOpen, onOpen }: DiscoveredRowProps) {
  const { scope, kind, shadowed, problems, places, uses } = skill;
  return (
    <SkillListRow
      skill={skill}
      origin={tools}
      note={uses === null ? undefined : pluralize(uses, "use")}
      isOpen={isOpen}
      onOpen={onOpen}
    >
      {shadowed && <Badge tone="warning">Shadowed</Badge>}
      {scope === "project" && <Badge tone="accent">Project</Badge>}
      {kind === "plugin" && <Badge>Plugin</Badge>}
      {problems.length > 0 && <Badge icon={TriangleAlert}>File problem</Badge>}
      {places.length > 1 && <Badge>{pluralize(places.length, "place")}</Badge>}
    </SkillListRow>
  );
}
