import type { AssistantView } from "@/api";
import { joinClasses } from "@/lib/classNames";
import { formatCount, formatTokens } from "@/lib/format";
import styles from "./Meters.module.css";

type BarSegment = { label: string; key?: string; size: number; quiet?: boolean };

/** A stacked bar in which each segment's width is its `size` divided by `total`. */
export function StackedBar({
  segments,
  total,
  isOverBudget,
}: {
  segments: BarSegment[];
  total: number;
  isOverBudget?: boolean;
}) {
  return (
    <div aria-hidden className={joinClasses(styles.bar, isOverBudget && styles.overBudget)}>
      {segments.map(
        ({ label, key = label, size, quiet }) =>
          size > 0 && (
            <div
              key={key}
              title={label}
              className={quiet ? styles.quiet : undefined}
              style={{ width: `${(100 * size) / total}%` }}
            />
          ),
      )}
    </div>
  );
}

export function Meters({
  view: { stack, tokens, persona_tokens, listing_characters, budget },
}: {
  view: AssistantView;
}) {
  const activeRows = stack.filter((row) => row.active);
  const skillTokens = activeRows.reduce((sum, row) => sum + row.tokens, 0);
  const [largest] = activeRows.toSorted((left, right) => right.tokens - left.tokens);
  const isPromptOverBudget = tokens > budget.prompt_tokens;
  const isListOverBudget = listing_characters > budget.listing_characters;
  const promptNote =
    largest && tokens > 0
      ? `${largest.name} takes ${Math.round((100 * largest.tokens) / tokens)}% of it.`
      : "No skill is in use.";
  const listNote = listing_characters === 0 ? "No skill is on demand." : "Every description reaches the model.";
  return (
    <div className={styles.meters}>
      <section className="card column tight">
        <div className={styles.heading}>
          <h2>In every prompt</h2>
          <span className="small muted">{formatTokens(tokens)}</span>
        </div>
        <StackedBar
          total={tokens}
          isOverBudget={isPromptOverBudget}
          segments={[
            { label: "The persona", size: persona_tokens, quiet: true },
            ...activeRows.map((row) => ({ label: row.name, size: row.tokens })),
            { label: "Decisions and connecting words", size: tokens - persona_tokens - skillTokens, quiet: true },
          ]}
        />
        <p className="small muted">
          {isPromptOverBudget && `Over your budget of ${formatCount(budget.prompt_tokens)} tokens. `}
          {promptNote}
        </p>
      </section>
      <section className="card column tight">
        <div className={styles.heading}>
          <h2>On-demand list</h2>
          <span className="small muted">
            {formatCount(listing_characters)} of {formatCount(budget.listing_characters)} characters
          </span>
        </div>
        <StackedBar
          total={Math.max(listing_characters, budget.listing_characters)}
          isOverBudget={isListOverBudget}
          segments={[{ label: "Descriptions", size: listing_characters }]}
        />
        <p className="small muted">{isListOverBudget ? "Too long: the tool may drop some descriptions." : listNote}</p>
      </section>
    </div>
  );
}
