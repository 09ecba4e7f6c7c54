import { CloudOff, Globe, Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { type Source, useAction } from "@/api";
import { Button, ErrorNotice, Notice, QueryBoundary, Screen, Section } from "@/controls";
import { TaskProgress } from "@/controls/TaskProgress";
import { pluralize } from "@/lib/format";
import { openLinkDialog, searchRegistry } from "./actions";
import { cancelTasks, useSources, useSyncTasks } from "./queries";
import { SourcePane } from "./SourcePane";
import { SourceRow } from "./SourceRow";
import styles from "./sources.module.css";

const GROUPS: { title: string; predicate: (source: Source) => boolean }[] = [
  { title: "Your sources", predicate: (source) => !source.is_default },
  { title: "From vendors", predicate: (source) => source.is_default && source.official },
  { title: "From the community", predicate: (source) => source.is_default && !source.official },
];

export function SourcesScreen() {
  const sources = useSources();
  const [openName, setOpenName] = useState<string>();
  const sync = useAction("sync_sources");
  const { overallTask, sourceTasks, running } = useSyncTasks();
  const enabled = sources.data?.filter((source) => source.enabled) ?? [];
  const skills = enabled.reduce((sum, source) => sum + source.skills, 0);
  const openSource = sources.data?.find(({ name }) => name === openName);
  const renderRow = (source: Source) => (
    <SourceRow
      key={source.name}
      source={source}
      task={sourceTasks.find(({ key }) => key === `source:${source.name}`)}
      isOpen={source === openSource}
      onOpen={() => setOpenName(source.name)}
    />
  );
  return (
    <Screen
      title="Sources"
      subtitle={
        sources.data &&
        `${pluralize(skills, "skill")} from ${pluralize(enabled.filter(({ skills }) => skills).length, "source")}`
      }
      detail={
        openSource && <SourcePane key={openSource.name} source={openSource} onClose={() => setOpenName(undefined)} />
      }
      actions={
        <>
          {!openSource && (
            <Button variant="quiet" icon={Globe} onClick={() => searchRegistry()}>
              Search skills.sh
            </Button>
          )}
          {overallTask ? (
            <Button onClick={() => cancelTasks(running)}>Stop syncing</Button>
          ) : (
            <Button icon={RefreshCw} busy={sync.isPending} onClick={() => sync.mutate({})}>
              Sync all
            </Button>
          )}
          <Button variant="primary" icon={Plus} onClick={() => openLinkDialog({ asSource: true })}>
            Add source
          </Button>
        </>
      }
    >
      {overallTask && <TaskProgress task={overallTask} />}
      <ErrorNotice error={sync.error} />
      {enabled.some(({ state }) => state === "offline") && (
        <Notice icon={CloudOff}>Kitbag is offline. Remote sources keep the skills they last had.</Notice>
      )}
      <QueryBoundary query={sources}>
        {(items) =>
          GROUPS.filter(({ predicate }) => items.some(predicate)).map(({ title, predicate }) => (
            <Section key={title} title={title}>
              <ul className={styles.list}>{items.filter(predicate).map(renderRow)}</ul>
            </Section>
          ))
        }
      </QueryBoundary>
    </Screen>
  );
}
