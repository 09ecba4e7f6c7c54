import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Conflict, Evidence } from "@/api";
import { Badge, Button, CodeBlock, Disclosure } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import styles from "./conflicts.module.css";
import { KIND_LABELS, KindBadge } from "./kinds";

type ConflictCardProps = {
  conflict: Conflict;
  /** The skill names in stack order, used to number the quotes. */
  order?: string[];
  /** If true, the badge is neutral and the "Last word" badge is omitted. */
  settled?: boolean;
  /** True if a deep review reported the conflict. */
  byModel?: boolean;
  onOpenQuote?: (evidence: Evidence) => void;
  children?: ReactNode;
};

export function ConflictCard({ conflict, order = [], settled, byModel, onOpenQuote, children }: ConflictCardProps) {
  const { kind, level, subject, summary, evidence, triggers } = conflict;
  const isContradiction = kind === "contradiction";
  const expanded = isContradiction ? evidence.slice(0, 2) : [];
  const collapsed = evidence.slice(expanded.length);
  const renderQuote = (item: Evidence) => (
    <EvidenceQuote
      key={`${item.skill}:${item.line}:${item.text}`}
      evidence={item}
      position={order.indexOf(item.skill) + 1}
      hasLastWord={!settled && expanded.includes(item) && item.skill === conflict.last_word}
      isContradiction={isContradiction}
      onOpen={onOpenQuote}
    />
  );
  return (
    <article aria-label={subject} className={joinClasses("card", styles.card)}>
      <div className={styles.heading}>
        <KindBadge kind={kind} level={settled ? "note" : level} />
        {subject !== KIND_LABELS[kind] && <h3>{subject}</h3>}
      </div>
      {byModel && (
        <div className="row">
          <Badge icon={Sparkles}>Found by the model</Badge>
        </div>
      )}
      {(!isContradiction || byModel) && <ConflictSummary text={summary} names={conflict.skills} />}
      {triggers.length > 0 && (
        <div className="row wrap tight small muted">
          Both answer:
          {triggers.map((trigger) => (
            <Badge key={trigger}>{trigger}</Badge>
          ))}
        </div>
      )}
      {expanded.map(renderQuote)}
      {collapsed.length > 0 && (
        <Disclosure
          summary={
            <span className="small">
              {isContradiction
                ? `${pluralize(collapsed.length, "more line")} like these`
                : pluralize(collapsed.length, "quoted line")}
            </span>
          }
        >
          {collapsed.map(renderQuote)}
        </Disclosure>
      )}
      {children}
    </article>
  );
}

/** Renders `text` with each of `names` in bold. */
function ConflictSummary({ text, names }: { text: string; names: string[] }) {
  const words = text.split(/([\p{L}\p{N}-]+)/u);
  return <p>{words.map((word, index) => (names.includes(word) ? <strong key={index}>{word}</strong> : word))}</p>;
}

/** Truncates a heading to 28 characters, because CSS truncation would also hide the line number. */
const LONG_HEADING = /^(.{28}).{2,}$/u;

type EvidenceQuoteProps = {
  evidence: Evidence;
  position: number;
  hasLastWord: boolean;
  isContradiction: boolean;
  onOpen?: (evidence: Evidence) => void;
};

function EvidenceQuote({ evidence, position, hasLastWord, isContradiction, onOpen }: EvidenceQuoteProps) {
  const { skill, heading, line, spans, text } = evidence;
  const location = heading ? `${heading.replace(LONG_HEADING, "$1…")}, line ${line}` : `Line ${line}`;
  return (
    <figure className={styles.quote}>
      <figcaption className={styles.caption}>
        <strong className="truncate">
          {position > 0 && `${position} · `}
          {skill}
        </strong>
        {hasLastWord && <Badge>Last word</Badge>}
        <span className={styles.location}>
          {onOpen ? (
            <Button variant="link" onClick={() => onOpen(evidence)}>
              {location}
            </Button>
          ) : (
            <span className="truncate">{location}</span>
          )}
        </span>
      </figcaption>
      <CodeBlock className={isContradiction ? styles.contradiction : styles.overlap}>
        {spans.length === 0 && text}
        {spans.map((span, index) => (span.marked ? <mark key={index}>{span.text}</mark> : span.text))}
      </CodeBlock>
    </figure>
  );
}
