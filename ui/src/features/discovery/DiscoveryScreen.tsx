import { FolderPlus, RefreshCw, X } from "lucide-react";
import { useState } from "react";
import { callEngine, type DiscoveredSkillReference, invalidateTopic, useOperation } from "@/api";
import { Button, IconButton, openDialog, Screen, toastError } from "@/controls";
import { Tabs } from "@/controls/Tabs";
import { DirectoryDialog } from "@/shared/projects/DirectoryDialog";
import { ProjectSelect } from "@/shared/projects/ProjectSelect";
import { useTools } from "@/shared/tools/queries";
import { DiscoveredSkillList } from "./DiscoveredSkillList";
import { DiscoveredSkillPane } from "./DiscoveredSkillPane";
import { scannedProject } from "./state";
import { ToolTab } from "./ToolTab";

const ALL_TAB = "all";

export function DiscoveryScreen() {
  const project = scannedProject.useValue();
  const [tab, setTab] = useState(ALL_TAB);
  const [selected, setSelected] = useState<DiscoveredSkillReference>();
  const testedTools = useTools().filter((tool) => tool.tested);
  const tabs = [
    { value: ALL_TAB, label: "All skills" },
    ...testedTools.map(({ id, name }) => ({ value: id, label: name })),
  ];
  const isOpen = selected && tab === ALL_TAB && selected.project === project;
  return (
    <Screen
      fill
      title="On this computer"
      subtitle="The skills in your tools' folders"
      actions={
        <>
          <ProjectSelect label="Project" emptyLabel="No project" value={project} onChange={scannedProject.set} />
          <IconButton
            icon={FolderPlus}
            size="medium"
            variant="default"
            label="Add a folder"
            onClick={openDirectoryDialog}
          />
          <IconButton
            icon={RefreshCw}
            size="medium"
            variant="default"
            label="Refresh"
            onClick={() => invalidateTopic("discovery")}
          />
        </>
      }
      detail={
        isOpen && (
          <DiscoveredSkillPane
            key={selected.path + selected.name}
            reference={selected}
            onClose={() => setSelected(undefined)}
          />
        )
      }
    >
      <Tabs fill label="What each tool loads" tabs={tabs} value={tab} onChange={setTab}>
        {tab === ALL_TAB ? (
          <DiscoveredSkillList
            project={project}
            selected={selected}
            onOpen={setSelected}
            emptyActions={<Button onClick={openDirectoryDialog}>Add a folder</Button>}
          />
        ) : (
          <ToolTab tool={tab} project={project} />
        )}
      </Tabs>
    </Screen>
  );
}

function openDirectoryDialog() {
  const addDirectory = (directory: string) => callEngine("add_scan_directory", { folder: directory });
  openDialog((close) => (
    <DirectoryDialog title="Look in another folder" hint="Kitbag only reads it." onAdd={addDirectory} onClose={close}>
      <AddedDirectories />
    </DirectoryDialog>
  ));
}

function AddedDirectories() {
  return useOperation("list_scan_directories", null).data?.map((directory) => (
    <div key={directory} className="row">
      <span className="grow truncate">{directory}</span>
      <IconButton
        icon={X}
        label={`Stop looking in ${directory}`}
        onClick={() => callEngine("remove_scan_directory", { folder: directory }).catch(toastError)}
      />
    </div>
  ));
}
