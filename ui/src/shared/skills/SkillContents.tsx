import { type ReactNode, useState } from "react";
import type { SkillDetail } from "@/api";
import { Dialog, ErrorNotice, Markdown, openDialog } from "@/controls";
import { type Tab, Tabs } from "@/controls/Tabs";
import { CapabilityList, CapabilityNotice } from "./Capabilities";
import { Diagnostics } from "./Diagnostics";
import { SkillFiles } from "./SkillFiles";
import { SkillMetadata } from "./SkillMetadata";

type SkillContentsProps = {
  detail: SkillDetail;
  /** An additional tab, placed last. */
  extra?: { label: string; content: ReactNode };
  onTag?: (tag: string) => void;
};

/** Renders a skill's capabilities, diagnostics and tabs. Pass the skill id as `key` to reset the tab state. */
export function SkillContents({ detail, extra, onTag }: SkillContentsProps) {
  const [tab, setTab] = useState("instructions");
  const [file, setFile] = useState<string>();
  const tabs: Tab<string>[] = [
    { value: "instructions", label: "Instructions" },
    { value: "files", label: "Files", count: detail.files.length },
    { value: "details", label: "Details" },
    ...(extra ? [{ value: "extra", label: extra.label }] : []),
  ];
  const openFile = (path: string) => {
    setFile(path);
    setTab("files");
  };
  const showReview = () =>
    openDialog((close) => (
      <Dialog title={`What ${detail.name} can do`} description="Installing runs none of this." onClose={close}>
        <CapabilityList review={detail.review} />
      </Dialog>
    ));
  // If the skill directory could not be read, an empty `review` does not imply that it has no capabilities.
  const isReviewKnown = !detail.folder_failure || detail.review.length > 0;
  return (
    <>
      <ErrorNotice error={detail.folder_failure} />
      {isReviewKnown && <CapabilityNotice review={detail.review} onShow={showReview} />}
      <Diagnostics problems={detail.problems} />
      <Tabs label="About this skill" tabs={tabs} value={tab} onChange={setTab}>
        {tab === "instructions" && <Markdown text={detail.body} onOpenFile={openFile} />}
        {tab === "files" && <SkillFiles skill={detail.id} files={detail.files} open={file} onOpen={setFile} />}
        {tab === "details" && <SkillMetadata detail={detail} onTag={onTag} />}
        {tab === "extra" && extra?.content}
      </Tabs>
    </>
  );
}
