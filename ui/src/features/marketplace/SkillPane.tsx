import { type CatalogItem, useOperation } from "@/api";
import { DetailPane, QueryBoundary, SkillIcon } from "@/controls";
import { changeFilters } from "@/shared/catalog/filters";
import { Description } from "@/shared/skills/Description";
import { useSkillDetail } from "@/shared/skills/queries";
import { SkillContents } from "@/shared/skills/SkillContents";
import { SkillRow } from "@/shared/skills/SkillRow";
import { SkillActions } from "./SkillActions";

type SkillPaneProps = {
  id: string;
  /** Catalog metadata, shown while the skill's details are loading. */
  card?: CatalogItem;
  assistant?: string;
  onShow: (id?: string) => void;
};

export function SkillPane({ id, card, assistant, onShow }: SkillPaneProps) {
  const detail = useSkillDetail(id);
  const metadata = detail.data ?? card;
  return (
    <DetailPane
      title={metadata?.name ?? "Skill"}
      subtitle={[metadata?.source, metadata?.version, metadata?.license].filter(Boolean).join(" · ")}
      icon={<SkillIcon size="large" icon={metadata?.icon} category={metadata?.category} />}
      onClose={() => onShow(undefined)}
    >
      {metadata && (
        <>
          <Description text={metadata.description} />
          <SkillActions id={id} localName={metadata.local_name} preferred={assistant} />
        </>
      )}
      <QueryBoundary query={detail}>
        {(data) => (
          <SkillContents
            detail={data}
            extra={{ label: "Similar", content: <SimilarSkills id={id} onShow={onShow} /> }}
            onTag={(tag) => changeFilters({ tag })}
          />
        )}
      </QueryBoundary>
    </DetailPane>
  );
}

function SimilarSkills({ id, onShow }: Pick<SkillPaneProps, "id" | "onShow">) {
  const similar = useOperation("find_similar_skills", { skill: id });
  return (
    <QueryBoundary query={similar} empty={<p className="muted">None found in your sources.</p>}>
      {(cards) => (
        <ul aria-label="Similar skills">
          {cards.map((card) => (
            <li key={card.id}>
              <SkillRow
                skill={card}
                note={<span className="truncate">{card.source}</span>}
                onClick={() => onShow(card.id)}
              />
            </li>
          ))}
        </ul>
      )}
    </QueryBoundary>
  );
}
