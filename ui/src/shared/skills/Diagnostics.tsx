import type { Diagnostic } from "@/api";
import { InlineCodeText, Notice } from "@/controls";
import { formatSentence, pluralize } from "@/lib/format";

export function Diagnostics({ problems }: { problems: Diagnostic[] }) {
  if (problems.length === 0) return null;
  return (
    <Notice title={`${pluralize(problems.length, "problem")} in its file`}>
      <ul>
        {problems.map(({ line, message }) => (
          <li key={`${line}:${message}`}>
            Line {line}: <InlineCodeText text={formatSentence(message)} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
