import {
  Blocks,
  Download,
  EyeOff,
  FileInput,
  FileText,
  KeyRound,
  type LucideIcon,
  Plug,
  Terminal,
  Webhook,
} from "lucide-react";
import type { Capability, CapabilityKind } from "@/api";
import { Badge, Button, CodeBlock, Disclosure, Notice } from "@/controls";
import { pluralize } from "@/lib/format";

const CAPABILITY_BADGES: Record<CapabilityKind, { label: string; icon: LucideIcon }> = {
  connection: { label: "Starts a server", icon: Plug },
  hook: { label: "Runs hooks", icon: Webhook },
  shell_line: { label: "Runs commands", icon: Terminal },
  allowed_tools: { label: "Pre-approves tools", icon: KeyRound },
  plugin_manifest: { label: "Loads as a plugin", icon: Blocks },
  file_import: { label: "Imports files", icon: FileInput },
  script: { label: "Has scripts", icon: Terminal },
  download_and_run: { label: "Downloads and runs code", icon: Download },
  hidden_text: { label: "Has hidden text", icon: EyeOff },
};

const MAX_EXPANDED_LINES = 8;

/** Renders a badge for the first of `kinds`, which has the highest risk, and the count of the others. */
export function CapabilityBadge({ kinds }: { kinds: CapabilityKind[] }) {
  const [first, ...others] = kinds.map((kind) => CAPABILITY_BADGES[kind]);
  if (!first) return null;
  return (
    <Badge tone="warning" icon={first.icon} title={kinds.map((kind) => CAPABILITY_BADGES[kind].label).join(", ")}>
      {first.label}
      {others.length > 0 && ` +${others.length}`}
    </Badge>
  );
}

/** Summarizes the capability kinds in `review`. */
export function CapabilityNotice({ review, onShow }: { review: Capability[]; onShow: () => void }) {
  if (review.length === 0) {
    return (
      <Notice tone="accent" icon={FileText}>
        Text only: no scripts, hooks or servers.
      </Notice>
    );
  }
  return (
    <Notice tone="warning" icon={Terminal}>
      {groupByKind(review).map(({ label }) => `${label}. `)}
      <Button variant="link" onClick={onShow}>
        See exactly what
      </Button>
    </Notice>
  );
}

/** Lists each capability in `review` with its path and line number, grouped by kind. */
export function CapabilityList({ review }: { review: Capability[] }) {
  return groupByKind(review).map(({ label, icon, capabilities }) => {
    const collapsed = capabilities.slice(MAX_EXPANDED_LINES);
    return (
      <div key={label} className="column tight">
        <div className="row">
          <Badge tone="warning" icon={icon}>
            {label}
          </Badge>
        </div>
        <CapabilityLines capabilities={capabilities.slice(0, MAX_EXPANDED_LINES)} />
        {collapsed.length > 0 && (
          <Disclosure summary={pluralize(collapsed.length, "more", "more")}>
            <CapabilityLines capabilities={collapsed} />
          </Disclosure>
        )}
      </div>
    );
  });
}

function CapabilityLines({ capabilities }: { capabilities: Capability[] }) {
  return (
    <CodeBlock>
      {capabilities.map(({ path, line, text }) => (
        <div key={`${path}:${line}:${text}`}>
          {text !== path && <div className="muted">{line ? `${path}, line ${line}` : path}</div>}
          {text}
        </div>
      ))}
    </CodeBlock>
  );
}

function groupByKind(review: Capability[]) {
  return Object.entries(CAPABILITY_BADGES)
    .map(([kind, badge]) => ({ ...badge, capabilities: review.filter((capability) => capability.kind === kind) }))
    .filter(({ capabilities }) => capabilities.length > 0);
}
