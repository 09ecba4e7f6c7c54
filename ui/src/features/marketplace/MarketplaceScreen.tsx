import { Bot, Globe, Link, SearchX } from "lucide-react";
import { useCallback, useLayoutEffect, useState } from "react";
import type { AssistantView, CatalogItem } from "@/api";
import { Button, Empty, ErrorNotice, Notice, QueryBoundary, Screen, SearchBox, VirtualList } from "@/controls";
import { SemanticSearchButton } from "@/features/semantic-search/SemanticSearchButton";
import { openLinkDialog, searchRegistry } from "@/features/sources/actions";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import { lazyComponent } from "@/lib/lazyComponent";
import { useAssistant } from "@/shared/assistants/queries";
import { type CatalogFilters, changeFilters, resetFilters, useFilters } from "@/shared/catalog/filters";
import { useCatalogPages } from "@/shared/catalog/useCatalogPages";
import { navigateTo, type RouteOf } from "@/shared/navigation";
import { CategoryChips } from "./CategoryChips";
import { ActiveFilters, FilterMenu, SourceMenu } from "./FilterMenus";
import styles from "./Marketplace.module.css";
import { CARD_HEIGHT, CardPlaceholder, SkillCard } from "./SkillCard";

const SkillPane = lazyComponent(async () => (await import("./SkillPane")).SkillPane);

export function MarketplaceScreen({ route: { assistant, skill, query } }: { route: RouteOf<"marketplace"> }) {
  const filters = useFilters();
  const { firstPage, failedPage, getCard, onRange } = useCatalogPages(filters);
  const target = useAssistant(assistant).data;
  const [clicked, setClicked] = useState<{ card: CatalogItem; index: number }>();
  const selection = clicked?.card.id === skill ? clicked : undefined;

  useLayoutEffect(() => {
    if (query === undefined) return;
    resetFilters(query);
    navigateTo({ screen: "marketplace", assistant, skill });
  }, [query, assistant, skill]);
  const showSkillPane = useCallback(
    (id?: string) => navigateTo({ screen: "marketplace", assistant, skill: id }),
    [assistant],
  );
  const selectCard = useCallback(
    (card: CatalogItem, index: number) => {
      setClicked({ card, index });
      showSkillPane(card.id);
    },
    [showSkillPane],
  );
  const openFirstResult = (card: HTMLElement) => {
    card.focus();
    if (!firstPage.isPlaceholderData) card.click();
  };

  const detail = skill && (
    <SkillPane key={skill} id={skill} card={selection?.card} assistant={assistant} onShow={showSkillPane} />
  );
  return (
    <Screen title="Marketplace" hideHeader fill detail={detail}>
      {target && <TargetAssistantNotice assistant={target} />}
      <div className={joinClasses("column tight", styles.controls)}>
        <div className="row">
          <SearchBox
            label="Search by name, or describe a task"
            className="grow"
            value={filters.query}
            onChange={(text) => changeFilters({ query: text })}
            onEnter={openFirstResult}
          />
          <Button icon={Link} onClick={() => openLinkDialog({ assistant })}>
            Add from link
          </Button>
        </div>
        <div className={styles.refinements}>
          <SourceMenu assistant={assistant} filters={filters} />
          <FilterMenu filters={filters} />
          <span className="grow" />
          <SemanticSearchButton />
        </div>
        <ActiveFilters filters={filters} />
      </div>
      <ErrorNotice error={failedPage?.error} onRetry={failedPage?.refetch} />
      <QueryBoundary query={firstPage}>
        {({ total, categories }) => (
          <>
            <CategoryChips
              categories={categories}
              selected={filters.category}
              onChoose={(category) => changeFilters({ category })}
            />
            <div role="status" className="visually-hidden">
              {pluralize(total, "skill")}
            </div>
            {total === 0 ? (
              <NoMatches assistant={assistant} filters={filters} />
            ) : (
              <VirtualList
                label="Skills"
                count={total}
                itemHeight={CARD_HEIGHT}
                gap={10}
                minColumnWidth={310}
                resetKey={JSON.stringify(filters)}
                scrollToItem={selection && getCard(selection.index)?.id === skill ? selection.index : undefined}
                itemKey={(index) => getCard(index)?.id}
                onRange={onRange}
              >
                {(index) => {
                  const card = getCard(index);
                  if (!card) return <CardPlaceholder />;
                  return (
                    <SkillCard
                      card={card}
                      index={index}
                      selected={card.id === skill}
                      assistant={target?.id}
                      attached={Boolean(target?.stack.some(({ name }) => name === card.local_name))}
                      onSelect={selectCard}
                    />
                  );
                }}
              </VirtualList>
            )}
          </>
        )}
      </QueryBoundary>
    </Screen>
  );
}

function TargetAssistantNotice({ assistant: { id, name, stack } }: { assistant: AssistantView }) {
  const doneButton = (
    <Button variant="link" onClick={() => navigateTo({ screen: "assistant", assistant: id })}>
      Done
    </Button>
  );
  return (
    <Notice tone="accent" icon={Bot} action={doneButton}>
      Adding to <strong>{name}</strong>, which has {pluralize(stack.length, "skill")}.
    </Notice>
  );
}

function NoMatches({
  filters: { query, sort: _, ...otherFilters },
  assistant,
}: {
  filters: CatalogFilters;
  assistant?: string;
}) {
  const hasFilters = Object.values(otherFilters).some((value) => value !== undefined);
  const actions = hasFilters ? (
    <Button onClick={() => resetFilters(query)}>Clear the filters</Button>
  ) : (
    <>
      <Button icon={Globe} onClick={() => searchRegistry(query, assistant)}>
        Search skills.sh
      </Button>
      <Button onClick={() => navigateTo({ screen: "sources" })}>Manage sources</Button>
    </>
  );
  return (
    <Empty icon={SearchX} title="No skill matches" actions={actions}>
      {hasFilters ? "Some filters are on." : "Try other words, or add a source that has what you need."}
    </Empty>
  );
}
