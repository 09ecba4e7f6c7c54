import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { type CheckFix, callEngine, createQueryOptions, type EditorFile, type SkillDraft } from "@/api";
import { Button, Chip, ErrorNotice, Markdown, Notice, showToast, toastError } from "@/controls";
import { formatTokens } from "@/lib/format";
import { hasModifier, isOverlayOpen, MODIFIER, useWindowKeyDown } from "@/lib/keys";
import { CodeEditor } from "./CodeEditor";
import { saveDraft, setDraft } from "./drafts";
import styles from "./Editor.module.css";
import { Findings } from "./Findings";
import { restoreDraft, useDraftMerge } from "./useDraftMerge";

const LINT_DEBOUNCE_MS = 150;

type FileEditorProps = {
  name: string;
  path: string;
  opened: EditorFile;
  draft?: SkillDraft;
  line: number;
  toolbar: ReactNode;
  onOpenFile: (path: string) => void;
};

export function FileEditor({ name, path, opened, draft, line, toolbar, onOpenFile }: FileEditorProps) {
  const file = { name, path };
  const current = draft ?? { ...file, text: opened.text ?? "", version: opened.version };
  const lintResult = useLintResult(current);
  const [showsPreview, setShowsPreview] = useState(true);
  const [cursor, setCursor] = useState({ path, line });
  const isMarkdown = /\.(md|markdown)$/i.test(path);
  const save = useMutation({ mutationFn: ([text, asUtf8]: Parameters<typeof saveDraft>) => saveDraft(text, asUtf8) });
  const isStale = draft && draft.version !== opened.version && !save.isPending;
  const draftMerge = useDraftMerge(isStale ? draft : undefined, opened);
  const saveOrMerge = () => (draftMerge.hasConflicts ? draftMerge.openMergeDialog() : save.mutate([current]));

  const updateText = (text: string) => setDraft(file, text === opened.text ? null : { ...current, text });
  const discardDraft = () => {
    save.reset();
    setDraft(file, null);
    showToast("Discarded your unsaved text", { undo: () => restoreDraft(current) });
  };
  const applyFix = async (fix: CheckFix) => {
    if (fix.kind === "save_as_utf8") save.mutate([current, true]);
    else updateText(await callEngine("fix_text", { name, text: current.text, fix }));
  };
  useWindowKeyDown((event) => {
    if (!hasModifier(event) || event.key.toLowerCase() !== "s" || isOverlayOpen(event)) return;
    event.preventDefault();
    if (draft && !save.isPending) saveOrMerge();
  });

  return (
    <>
      <div className="row">
        {toolbar}
        <span className="grow" />
        {lintResult && <span className="small muted truncate">{formatTokens(lintResult.tokens)}</span>}
        {isMarkdown && (
          <Chip pressed={showsPreview} onClick={() => setShowsPreview(!showsPreview)}>
            Preview
          </Chip>
        )}
        {draft && <Button onClick={discardDraft}>Discard</Button>}
        <Button
          variant={draft ? "primary" : "default"}
          title={`${MODIFIER}S`}
          disabled={!draft}
          busy={save.isPending}
          onClick={saveOrMerge}
        >
          {draft ? "Save" : "Saved"}
        </Button>
      </div>
      {draftMerge.hasConflicts ? (
        <Notice
          tone="warning"
          title="This file was changed outside, where you were typing"
          action={
            <Button size="small" onClick={draftMerge.openMergeDialog}>
              Merge
            </Button>
          }
        >
          Merge the two before you save.
        </Notice>
      ) : (
        <ErrorNotice
          error={draftMerge.error ?? (save.variables?.[0].version === current.version ? save.error : null)}
        />
      )}
      {opened.text === null && !draft ? (
        <Notice>This file is not text, or is too large to edit here.</Notice>
      ) : (
        <div className={styles.panes}>
          <CodeEditor
            key={path}
            label={`Text of ${path}`}
            text={current.text}
            isMarkdown={isMarkdown}
            findings={lintResult?.findings}
            cursor={cursor.path === path ? cursor : undefined}
            onChange={updateText}
          />
          {isMarkdown && showsPreview && (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable.
            <section aria-label="Preview" tabIndex={0} className={styles.preview}>
              <Markdown text={lintResult?.body ?? ""} onOpenFile={onOpenFile} />
            </section>
          )}
        </div>
      )}
      <Findings
        findings={lintResult?.findings ?? []}
        onShow={(findingLine) => setCursor({ path, line: findingLine })}
        onFix={(fix) => applyFix(fix).catch(toastError)}
      />
    </>
  );
}

/** Returns the findings, token count and preview body for `text`, debounced by `LINT_DEBOUNCE_MS`. */
function useLintResult({ name, path, text }: SkillDraft) {
  const [debounced, setDebounced] = useState({ path, text });
  useEffect(() => {
    const timer = setTimeout(setDebounced, LINT_DEBOUNCE_MS, { path, text });
    return () => clearTimeout(timer);
  }, [path, text]);
  const request = { name, ...(debounced.path === path ? debounced : { path, text }) };
  return useQuery({
    ...createQueryOptions("lint_text", request),
    gcTime: 0,
    placeholderData: keepPreviousData,
  }).data;
}
