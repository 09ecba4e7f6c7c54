import { ChevronDown, Globe, Settings2, Tag, X } from "lucide-react";
import { type SearchSortOrder, useOperation } from "@/api";
import { Button, Chip, Menu, type MenuAction, openDialog } from "@/controls";
import { searchRegistry } from "@/features/sources/actions";
import { formatCount } from "@/lib/format";
import { lazyComponent } from "@/lib/lazyComponent";
import { type CatalogFilters, changeFilters } from "@/shared/catalog/filters";
import { navigateTo } from "@/shared/navigation";
import styles from "./Marketplace.module.css";

const TagDialog = lazyComponent(async () => (await import("./TagDialog")).TagDialog);

const SORT_LABELS: Record<SearchSortOrder, string> = { best: "Best match", name: "Name", smallest: "Fewest tokens" };
const MODEL_LABELS = { haiku: "Haiku", sonnet: "Sonnet", opus: "Opus" };

export function SourceMenu({
  filters: { query, source, official },
  assistant,
}: {
  filters: CatalogFilters;
  assistant?: string;
}) {
  const sources = useOperation("list_sources", null).data ?? [];
  const createSourceItem = (
    label: string,
    value: Pick<CatalogFilters, "source" | "official">,
    note?: string,
  ): MenuAction => ({
    label,
    note,
    checked: value.source === source && value.official === official,
    onSelect: () => changeFilters({ source: undefined, official: undefined, ...value }),
  });
  return (
    <Menu
      align="start"
      trigger={
        <Button
          size="small"
          variant={source || official ? "default" : "quiet"}
          iconAfter={ChevronDown}
          className={styles.sources}
        >
          {source ?? (official ? "Official sources" : "All sources")}
        </Button>
      }
      items={[
        { label: "Manage sources…", icon: Settings2, onSelect: () => navigateTo({ screen: "sources" }) },
        { label: "Search skills.sh", icon: Globe, onSelect: () => searchRegistry(query, assistant) },
        "separator",
        createSourceItem("All sources", {}),
        createSourceItem("Official sources", { official: true }),
        "separator",
        ...sources
          .filter(({ skills }) => skills > 0)
          .map(({ name, skills }) => createSourceItem(name, { source: name }, formatCount(skills))),
      ]}
    />
  );
}

export function FilterMenu({ filters }: { filters: CatalogFilters }) {
  const createToggleItem = <Key extends keyof CatalogFilters>(
    label: string,
    key: Key,
    value: CatalogFilters[Key],
  ): MenuAction => ({
    label,
    checked: filters[key] === value,
    onSelect: () => changeFilters({ [key]: filters[key] === value ? undefined : value }),
  });
  return (
    <Menu
      align="start"
      trigger={
        <Button size="small" variant="quiet" iconAfter={ChevronDown}>
          Filter and sort
        </Button>
      }
      items={[
        { heading: "Show" },
        createToggleItem("Installed", "installed", true),
        createToggleItem("Not installed", "installed", false),
        { label: "With a tag…", icon: Tag, onSelect: () => openDialog((close) => <TagDialog onClose={close} />) },
        { heading: "Works with" },
        ...Object.entries(MODEL_LABELS).map(([model, label]) => createToggleItem(label, "model", model)),
        { heading: "Sort by" },
        ...Object.entries(SORT_LABELS).map(([sort, label]) =>
          createToggleItem(label, "sort", sort === "best" ? undefined : (sort as SearchSortOrder)),
        ),
      ]}
    />
  );
}

/** Renders a removable chip for each active filter that is otherwise visible only in a menu. */
export function ActiveFilters({ filters: { installed, tag, model, sort } }: { filters: CatalogFilters }) {
  const active = Object.entries({
    installed: installed !== undefined && (installed ? "Installed" : "Not installed"),
    tag: tag && `Tag: ${tag}`,
    model: model && `Works with ${model}`,
    sort: sort && `Sorted by ${SORT_LABELS[sort].toLowerCase()}`,
  }).filter(([, label]) => label);
  if (active.length === 0) return null;
  return (
    <div className="row wrap tight">
      {active.map(([key, label]) => (
        <Chip key={key} pressed onClick={() => changeFilters({ [key]: undefined })}>
          <span className="truncate">{label}</span>
          <X />
        </Chip>
      ))}
    </div>
  );
}
