import { ScrollText } from "lucide-react";
import { callEngine, type PartKind, type Prompt, useOperation } from "@/api";
import { CodeBlock, Disclosure, Empty, QueryBoundary } from "@/controls";
import { CopyButton } from "@/controls/CopyButton";
import { formatList, formatTokens } from "@/lib/format";
import styles from "./assistants.module.css";
import { StackedBar } from "./Meters";

const PART_TITLES: Record<PartKind, string> = {
  persona: "Persona",
  frame: "Kitbag's connecting words",
  always: "Skill",
  on_demand: "Listed on demand",
  decisions: "Your decisions",
};

/** Above this token count the parts start collapsed, since their layout would block the main thread. */
const MAX_EXPANDED_TOKENS = 30_000;

export function PromptTab({ assistant }: { assistant: string }) {
  const prompt = useOperation("get_prompt", { assistant });
  return <QueryBoundary query={prompt}>{(data) => <PromptView assistant={assistant} prompt={data} />}</QueryBoundary>;
}

function PromptView({ assistant, prompt: { connections, parts, tokens } }: { assistant: string; prompt: Prompt }) {
  if (parts.length === 0) {
    return (
      <Empty icon={ScrollText} title="The prompt is empty">
        Write a persona or add a skill, and the exact text that the model gets shows here.
      </Empty>
    );
  }
  const keyedParts = parts.map((part) => ({ ...part, key: `${part.kind}:${part.skill ?? part.text.slice(0, 20)}` }));

  return (
    <>
      <div className="row">
        <p className="grow muted">Exactly what the model is given: {formatTokens(tokens)}.</p>
        <CopyButton text={() => callEngine("get_combined_prompt", { assistant })}>Copy the prompt</CopyButton>
      </div>
      <StackedBar
        total={tokens}
        segments={keyedParts.map((part) => ({
          key: part.key,
          label: part.skill ?? PART_TITLES[part.kind],
          size: part.tokens,
          quiet: !part.skill,
        }))}
      />
      <ol aria-label="Parts of the prompt" className="column tight">
        {keyedParts.map((part) => (
          <li key={part.key}>
            <Disclosure
              defaultOpen={tokens <= MAX_EXPANDED_TOKENS}
              summary={
                <span className="row">
                  <strong dir="auto" className={`truncate ${styles.partTitle}`}>
                    {part.skill ?? PART_TITLES[part.kind]}
                  </strong>
                  <span className="grow small truncate">{part.kind === "on_demand" && PART_TITLES.on_demand}</span>
                  <span className={`small ${styles.partTokens}`}>
                    {formatTokens(part.tokens)} · {formatPercent(part.tokens / tokens)}
                  </span>
                </span>
              }
            >
              <CodeBlock className={styles.part}>{part.text.replace(/^\n/, "").trimEnd()}</CodeBlock>
            </Disclosure>
          </li>
        ))}
      </ol>
      {connections.length > 0 && (
        <p className="muted">Connections: {formatList(connections.map(({ name }) => name))}.</p>
      )}
    </>
  );
}

function formatPercent(fraction: number): string {
  return fraction < 0.01 ? "under 1%" : `${Math.round(100 * fraction)}%`;
}
