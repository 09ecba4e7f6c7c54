import { ArrowUp, Library, Plus, RefreshCw, SearchX, Trash2 } from "lucide-react";
import { useCallback, useState } from "react";
import { type LibraryFilter, type LibraryGroup, type LibraryPage, useOperation, useTasks } from "@/api";
import { Button, Chip, Empty, ErrorNotice, QueryBoundary, Screen, SearchBox, VirtualList } from "@/controls";
import { TaskProgress } from "@/controls/TaskProgress";
import { formatCount } from "@/lib/format";
import { lazyComponent } from "@/lib/lazyComponent";
import { navigateTo, type RouteOf } from "@/shared/navigation";
import { LIST_ROW_HEIGHT, SkillListPlaceholder } from "@/shared/skills/SkillListRow";
import { openNewSkillDialog, openTrash } from "./actions";
import styles from "./Library.module.css";
import { LibraryRow } from "./LibraryRow";
import { filterStore, NO_FILTER, PAGE_STEP, useLibraryPage } from "./queries";
import { SelectionBar } from "./SelectionBar";
import { useCheckForUpdates, useUpdate } from "./useUpdate";

const LibraryPane = lazyComponent(async () => (await import("./LibraryPane")).LibraryPane);
const EditorScreen = lazyComponent(async () => (await import("./editor/EditorScreen")).EditorScreen);

const GROUP_LABELS: Record<LibraryGroup, string> = {
  all: "All",
  updates: "Updates",
  edited: "Edited",
  own: "Yours",
  pinned: "Pinned",
  gone: "Gone upstream",
};

export function LibraryScreen({ route: { skill, line } }: { route: RouteOf<"library"> }) {
  if (skill && line !== undefined) return <EditorScreen key={skill} name={skill} line={line} />;
  return <LibraryList openName={skill} />;
}

function LibraryList({ openName }: { openName?: string }) {
  const filter = filterStore.useValue();
  const [offset, setOffset] = useState(0);
  const page = useLibraryPage(filter, offset);
  const onRange = useCallback(
    (firstIndex: number) => setOffset(Math.max(0, Math.floor(firstIndex / PAGE_STEP) - 1) * PAGE_STEP),
    [],
  );
  const actions = (
    <>
      <Button variant="quiet" icon={Trash2} onClick={openTrash}>
        Trash
      </Button>
      <Button variant="primary" icon={Plus} onClick={openNewSkillDialog}>
        New skill
      </Button>
    </>
  );
  return (
    <Screen title="Library" fill actions={actions} detail={openName && <LibraryPane key={openName} name={openName} />}>
      <JournalErrors />
      <QueryBoundary query={page}>
        {(data) =>
          data.groups.all ? (
            <>
              <FilterBar filter={filter} groups={data.groups} />
              <UpdateProgress />
              <LibraryRows page={data} filter={filter} openName={openName} onRange={onRange} />
            </>
          ) : (
            <Empty
              icon={Library}
              title="No skills yet"
              actions={<Button onClick={() => navigateTo({ screen: "marketplace" })}>Browse the Marketplace</Button>}
            >
              Skills that you install or write are kept here.
            </Empty>
          )
        }
      </QueryBoundary>
    </Screen>
  );
}

function FilterBar({ filter, groups }: { filter: LibraryFilter; groups: LibraryPage["groups"] }) {
  const [check, update] = [useCheckForUpdates(), useUpdate()];
  const visibleGroups = (Object.keys(GROUP_LABELS) as LibraryGroup[]).filter(
    (group) => groups[group] || group === filter.group,
  );
  return (
    <>
      <div className="row">
        <SearchBox
          label="Filter your skills"
          className="grow"
          value={filter.query}
          onChange={(query) => filterStore.set({ ...filter, query })}
        />
        <Button icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate()}>
          Check for updates
        </Button>
      </div>
      {visibleGroups.length > 1 && (
        <div className="row">
          <fieldset aria-label="Show" className="grow row wrap tight">
            {visibleGroups.map((group) => (
              <Chip key={group} pressed={group === filter.group} onClick={() => filterStore.set({ ...filter, group })}>
                {GROUP_LABELS[group]} <span className="muted">{formatCount(groups[group] ?? 0)}</span>
              </Chip>
            ))}
          </fieldset>
          {groups.updates && (
            <Button
              size="small"
              variant="tinted"
              className={styles.updateAll}
              icon={ArrowUp}
              busy={update.isPending}
              onClick={() => update.mutate([])}
            >
              Update all
            </Button>
          )}
        </div>
      )}
    </>
  );
}

function JournalErrors() {
  const errors = useOperation("list_journal_errors", null);
  return errors.data?.map((error) => <ErrorNotice key={error.message} error={error} />);
}

function UpdateProgress() {
  const [task] = useTasks("update:");
  return task && <TaskProgress cancellable task={task} />;
}

type LibraryRowsProps = {
  page: LibraryPage;
  filter: LibraryFilter;
  openName?: string;
  onRange: (firstIndex: number) => void;
};

function LibraryRows({ page, filter, openName, onRange }: LibraryRowsProps) {
  const [checkedNames, setSelected] = useState<ReadonlySet<string>>(new Set());
  const toggleSkill = useCallback((name: string, checked: boolean) => {
    setSelected((previous) => new Set(checked ? [...previous, name] : [...previous].filter((other) => other !== name)));
  }, []);
  // Bulk actions apply only to the checked skills that match `filter`.
  const matchingNames = useOperation("list_library_names", filter, { enabled: checkedNames.size > 0 });
  const selected = new Set(matchingNames.data?.filter((name) => checkedNames.has(name)));
  const getSkill = (index: number) => page.skills[index - page.offset];
  if (page.total === 0) {
    const clearButton = <Button onClick={() => filterStore.set(NO_FILTER)}>Show all skills</Button>;
    return <Empty icon={SearchX} title="No skill matches" actions={clearButton} />;
  }
  return (
    <>
      <SelectionBar filter={filter} total={page.total} selected={selected} onChange={setSelected} />
      <VirtualList
        label="Installed skills"
        count={page.total}
        itemHeight={LIST_ROW_HEIGHT}
        resetKey={JSON.stringify(filter)}
        itemKey={(index) => getSkill(index)?.name}
        onRange={onRange}
      >
        {(index) => {
          const skill = getSkill(index);
          if (!skill) return <SkillListPlaceholder />;
          return (
            <LibraryRow
              skill={skill}
              isOpen={skill.name === openName}
              isSelected={checkedNames.has(skill.name)}
              isUnsaved={page.unsaved.includes(skill.name)}
              onSelect={toggleSkill}
            />
          );
        }}
      </VirtualList>
    </>
  );
}
