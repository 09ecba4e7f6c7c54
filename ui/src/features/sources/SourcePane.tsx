import type { Source } from "@/api";
import { Button, DescriptionList, DetailPane, Disclosure, IncrementalList, Notice } from "@/controls";
import { formatCount, formatSentence, formatTimeAgo, pluralize } from "@/lib/format";
import { changeFilters, resetFilters } from "@/shared/catalog/filters";
import { navigateTo } from "@/shared/navigation";
import { isBuiltIn } from "./queries";
import styles from "./sources.module.css";

export function SourcePane({ source, onClose }: { source: Source; onClose: () => void }) {
  const { name, synced_at, problems, left_out, skipped } = source;
  const browseSource = () => {
    resetFilters();
    changeFilters({ source: name });
    navigateTo({ screen: "marketplace" });
  };
  return (
    <DetailPane title={name} subtitle={source.official ? "Official source" : undefined} onClose={onClose}>
      {source.failure && (
        <Notice tone="danger" title="The last sync failed">
          {source.failure}
        </Notice>
      )}
      <DescriptionList
        entries={{
          Link: isBuiltIn(source) ? "Built in" : source.link,
          Synced: synced_at === null ? undefined : formatTimeAgo(synced_at),
          Revision: source.revision?.slice(0, 12),
          "Skill files": formatCount(source.files),
          Skills: formatCount(source.skills),
          "Copies folded in": source.copies > 0 && formatCount(source.copies),
        }}
      />
      {source.enabled && source.skills > 0 && (
        <Button onClick={browseSource}>Browse {pluralize(source.skills, "skill")}</Button>
      )}
      <SourceNotes title="Problems" notes={problems.map(({ path, line, message }) => [`${path}:${line}`, message])} />
      <SourceNotes title="Left out" notes={left_out.map(({ path, reason }) => [path, reason])} />
      <SourceNotes title="Skipped entries" notes={skipped.map(({ name, reason }) => [name, reason])} />
    </DetailPane>
  );
}

const MAX_EXPANDED_NOTES = 12;
const NOTE_PAGE_SIZE = 200;

function SourceNotes({ title, notes }: { title: string; notes: [location: string, note: string][] }) {
  if (notes.length === 0) return null;
  return (
    <Disclosure summary={`${title} (${formatCount(notes.length)})`} defaultOpen={notes.length <= MAX_EXPANDED_NOTES}>
      <IncrementalList items={notes} pageSize={NOTE_PAGE_SIZE}>
        {(visibleNotes) => (
          <ul className={styles.notes}>
            {visibleNotes.map(([location, note]) => (
              <li key={`${location} ${note}`} className="small">
                <code>{location}</code>
                <div className="muted">{formatSentence(note)}</div>
              </li>
            ))}
          </ul>
        )}
      </IncrementalList>
    </Disclosure>
  );
}
