import { useEffect, useRef, useState } from "react";
import type { Turn } from "@/api";
import { Button } from "@/controls";
import { pluralize } from "@/lib/format";
import styles from "./chat.module.css";
import { TurnView } from "./TurnView";

const TURN_PAGE_SIZE = 20;
const AUTO_SCROLL_THRESHOLD_PX = 40;

type TranscriptProps = { chat: string; turns: Turn[]; onRetry: (message: string) => void };

/** Renders `turns`, and auto-scrolls to streamed output unless the user has scrolled up. */
export function Transcript({ chat, turns, onRetry }: TranscriptProps) {
  const paneRef = useRef<HTMLDivElement>(null);
  const contentRef = useRef<HTMLDivElement>(null);
  const position = useRef({ autoScroll: true, top: 0 });
  const [firstIndex, setFirstIndex] = useState(Math.max(0, turns.length - TURN_PAGE_SIZE));
  const lastTurn = turns.at(-1);

  useEffect(() => {
    const observer = new ResizeObserver(() => {
      if (position.current.autoScroll) paneRef.current?.scrollTo(0, paneRef.current.scrollHeight);
    });
    for (const element of [paneRef.current, contentRef.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (turns.length === 0) return;
    position.current.autoScroll = true;
    paneRef.current?.scrollTo(0, paneRef.current.scrollHeight);
  }, [turns.length]);

  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement) => {
    const isAtBottom = scrollHeight - scrollTop - clientHeight < AUTO_SCROLL_THRESHOLD_PX;
    const { autoScroll, top } = position.current;
    position.current = { autoScroll: isAtBottom || (autoScroll && scrollTop >= top), top: scrollTop };
  };
  return (
    <div
      ref={paneRef}
      role="log"
      aria-label="Chat"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable.
      tabIndex={0}
      className={styles.transcript}
      onScroll={(event) => onScroll(event.currentTarget)}
    >
      <div ref={contentRef} className={styles.turns}>
        {firstIndex > 0 && (
          <Button variant="quiet" onClick={() => setFirstIndex(Math.max(0, firstIndex - TURN_PAGE_SIZE))}>
            Show more of the {pluralize(firstIndex, "earlier turn")}
          </Button>
        )}
        {turns.slice(firstIndex).map((turn) => (
          <TurnView
            key={turn.number}
            chat={chat}
            turn={turn}
            onRetry={turn === lastTurn ? () => onRetry(turn.message) : undefined}
          />
        ))}
      </div>
    </div>
  );
}
