import type { SkillDetail } from "@/api";
import { Chip, CodeBlock, DescriptionList, Disclosure } from "@/controls";
import { formatList, formatTokens } from "@/lib/format";

export function SkillMetadata({ detail, onTag }: { detail: SkillDetail; onTag?: (tag: string) => void }) {
  const isLibraryCopy = detail.id.startsWith("library:");
  const tags = onTag
    ? detail.tags.length > 0 && (
        <div className="row wrap tight">
          {detail.tags.map((tag) => (
            <Chip key={tag} title={`Show skills tagged ${tag}`} onClick={() => onTag(tag)}>
              <span className="truncate">{tag}</span>
            </Chip>
          ))}
        </div>
      )
    : detail.tags.join(", ");
  return (
    <>
      <DescriptionList
        entries={{
          Category: detail.category,
          Size: formatTokens(detail.tokens),
          Author: detail.author,
          Version: detail.version,
          Licence: detail.license ?? "Not stated in the skill",
          Models: formatList(detail.model_scope),
          Tags: tags,
          Calls: formatList(detail.calls),
          "Installed as": detail.local_name !== detail.name && detail.local_name,
          "Used by": formatList(detail.used_by),
          Source: !isLibraryCopy && detail.source,
          [isLibraryCopy ? "Folder" : "Address"]: detail.link !== detail.source && <code>{detail.link}</code>,
          Path: <code>{detail.path}</code>,
          Revision: detail.revision && <code>{detail.revision.slice(0, 12)}</code>,
          Copies: detail.copies.length > 0 && <code className="lines">{detail.copies.join("\n")}</code>,
        }}
      />
      {detail.frontmatter.trim() && (
        <Disclosure summary="Frontmatter">
          <CodeBlock>{detail.frontmatter.trim()}</CodeBlock>
        </Disclosure>
      )}
    </>
  );
}
