import { BookOpen, Check, Plus, SearchX, Store } from "lucide-react";
import { useState } from "react";
import type { CatalogItem } from "@/api";
import {
  Badge,
  Button,
  Chip,
  Dialog,
  Empty,
  IconButton,
  QueryBoundary,
  SearchBox,
  Spinner,
  VirtualList,
} from "@/controls";
import { useAssistant } from "@/shared/assistants/queries";
import { useCatalogPages } from "@/shared/catalog/useCatalogPages";
import { useAddSkill } from "@/shared/install";
import { navigateTo } from "@/shared/navigation";
import { showSkill } from "@/shared/skills/SkillDialog";
import { SkillRow } from "@/shared/skills/SkillRow";
import styles from "./assistants.module.css";

export function AddSkillsDialog({ assistant, onClose }: { assistant: string; onClose: () => void }) {
  const view = useAssistant(assistant).data;

  const [query, setQuery] = useState("");
  const [installed, setInstalled] = useState<true>();
  const { firstPage, getCard, onRange } = useCatalogPages({ query, installed });

  const openMarketplace = () => {
    onClose();
    navigateTo({ screen: "marketplace", assistant, query });
  };
  return (
    <Dialog
      title={`Add skills to ${view?.name ?? "this assistant"}`}
      onClose={onClose}
      footer={
        <>
          <Button icon={Store} onClick={openMarketplace}>
            Browse the Marketplace
          </Button>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </>
      }
    >
      <div className="row">
        <SearchBox
          className="grow"
          label="Search skills"
          value={query}
          onChange={setQuery}
          onEnter={(firstResult) => firstPage.isPlaceholderData || firstResult.click()}
        />
        <Chip pressed={!installed} onClick={() => setInstalled(undefined)}>
          All sources
        </Chip>
        <Chip pressed={Boolean(installed)} onClick={() => setInstalled(true)}>
          My library
        </Chip>
      </div>
      <div className={styles.picker}>
        <QueryBoundary query={firstPage}>
          {({ total }) =>
            total === 0 ? (
              <Empty icon={SearchX} title="No skill matches">
                {installed ? "Look in all sources instead." : "Try other words."}
              </Empty>
            ) : (
              <VirtualList
                label="Skills to add"
                count={total}
                itemHeight={50}
                gap={0}
                resetKey={`${installed}:${query}`}
                itemKey={(index) => getCard(index)?.id}
                onRange={onRange}
              >
                {(index) => {
                  const card = getCard(index);
                  const attached = Boolean(view?.stack.some(({ name }) => name === card?.local_name));
                  return card && <SkillOption card={card} assistant={assistant} attached={attached} />;
                }}
              </VirtualList>
            )
          }
        </QueryBoundary>
      </div>
    </Dialog>
  );
}

function SkillOption({ card, assistant, attached }: { card: CatalogItem; assistant: string; attached: boolean }) {
  const addition = useAddSkill(card, assistant);
  const note = attached ? (
    <Badge tone="accent" icon={Check}>
      Added
    </Badge>
  ) : (
    <span className="row">
      <span className="truncate">{card.installed ? "In your library" : card.source}</span>
      {addition.isPending ? <Spinner /> : <Plus />}
    </span>
  );
  const isIdle = !attached && !addition.isPending;
  return (
    <div className="row tight">
      <div className="grow">
        <SkillRow
          data-primary
          skill={card}
          note={note}
          aria-disabled={!isIdle}
          onClick={() => isIdle && addition.mutate()}
        />
      </div>
      <IconButton icon={BookOpen} label={`Read ${card.name}`} onClick={() => showSkill(card.id)} />
    </div>
  );
}
