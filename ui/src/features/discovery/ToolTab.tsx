import { useState } from "react";
import { type LoadStatus, useOperation } from "@/api";
import { Badge, Button, InlineCodeText, Notice, QueryBoundary, Section, type Tone } from "@/controls";
import { ConflictCard } from "@/features/conflicts/ConflictCard";
import { formatCount, formatSentence, pluralize } from "@/lib/format";
import styles from "./discovery.module.css";

const PAGE_SIZE = 50;

const LOAD_STATUS_BADGES: Record<LoadStatus, [string, Tone]> = {
  rejected: ["Rejected", "danger"],
  shadowed: ["Shadowed", "warning"],
  ambiguous: ["Name clash", "warning"],
  misread: ["Misread", "warning"],
  name_only: ["Name only", "warning"],
  manual: ["Only by /name", "neutral"],
  loaded: ["Loaded", "accent"],
};

/** Lists the skills that `tool` discovers, with the load status of each. */
export function ToolTab({ tool, project }: { tool: string; project?: string }) {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const view = useOperation("get_tool_view", { tool, project, limit }, { keepPrevious: true });
  return (
    <QueryBoundary query={view}>
      {({ name, found, loaded, skills, lists_names_only, instruction_files, conflicts, compared }) => (
        <div className="column">
          <Notice title={`${name} loads ${formatCount(loaded)} of ${pluralize(found, "skill")}`}>
            {lists_names_only && "By default it shows the model their names, without descriptions. "}
            {instruction_files.length > 0 && `It also reads ${instruction_files.join(", ")}. `}
            {compared < loaded && `Only ${compared} were checked for conflicts: the project's and the most used.`}
          </Notice>
          {conflicts.length > 0 && (
            <Section title="Conflicts">
              {conflicts.map((conflict) => (
                <ConflictCard key={conflict.id} conflict={conflict} />
              ))}
            </Section>
          )}
          <ul aria-label={`Skills of ${name}`} className="column tight">
            {skills.map(({ name, path, fate, reason }) => (
              <li key={path} className={styles.loadStatus}>
                <span className="row">
                  <strong dir="auto" className="grow truncate">
                    {name}
                  </strong>
                  <Badge tone={LOAD_STATUS_BADGES[fate][1]}>{LOAD_STATUS_BADGES[fate][0]}</Badge>
                </span>
                {reason && (
                  <span>
                    <InlineCodeText text={formatSentence(reason)} />
                  </span>
                )}
                <span className={styles.path}>{path}</span>
              </li>
            ))}
          </ul>
          {skills.length < found && <Button onClick={() => setLimit(limit * 2)}>Show more</Button>}
        </div>
      )}
    </QueryBoundary>
  );
}
