import { BadgeCheck, Check, TriangleAlert } from "lucide-react";
import { memo } from "react";
import type { CatalogItem } from "@/api";
import { Badge, Button, SkillIcon } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import { formatTokens } from "@/lib/format";
import { useAddSkill } from "@/shared/install";
import { CapabilityBadge } from "@/shared/skills/Capabilities";
import styles from "./SkillCard.module.css";

export const CARD_HEIGHT = 132;

type SkillCardProps = {
  card: CatalogItem;
  index: number;
  selected: boolean;
  /** If set, the card's button also attaches the skill to the assistant with this id. */
  assistant?: string;
  attached: boolean;
  onSelect: (card: CatalogItem, index: number) => void;
};

export const SkillCard = memo(({ card, index, selected, assistant, attached, onSelect }: SkillCardProps) => {
  const install = useAddSkill(card, assistant);
  const verb = assistant ? "Add" : "Install";
  return (
    <article aria-label={card.name} className={joinClasses(styles.card, selected && styles.selected)}>
      <div className="row">
        <SkillIcon icon={card.icon} category={card.category} />
        <button
          type="button"
          data-primary
          aria-expanded={selected}
          className={styles.open}
          onClick={() => onSelect(card, index)}
        >
          <strong dir="auto" className="truncate">
            {card.name}
          </strong>
          <span className={styles.source}>
            <span className="truncate">{card.source}</span>
            {card.official && <BadgeCheck role="img" aria-label="Official" aria-hidden={false} />}
          </span>
        </button>
        {(assistant ? attached : card.installed) ? (
          <Badge tone="accent" icon={Check}>
            {assistant ? "Added" : "Installed"}
          </Badge>
        ) : (
          <Button
            size="small"
            className={styles.action}
            aria-label={`${verb} ${card.name}`}
            busy={install.isPending}
            onClick={({ currentTarget }) => {
              // Move focus first, since a badge replaces this button.
              currentTarget.parentElement?.querySelector<HTMLElement>("[data-primary]")?.focus();
              install.mutate();
            }}
          >
            {verb}
          </Button>
        )}
      </div>
      <p dir="auto" className={styles.description}>
        {card.description || <span className="muted">No description</span>}
      </p>
      <div className={styles.footer}>
        {card.license && <span className={styles.license}>{card.license}</span>}
        <span className={styles.size}>{formatTokens(card.tokens)}</span>
        <CapabilityBadge kinds={card.abilities} />
        {card.abilities.length === 0 && card.problems.length > 0 && <Badge icon={TriangleAlert}>File problem</Badge>}
      </div>
    </article>
  );
});

export function CardPlaceholder() {
  return <div className={styles.card} />;
}
