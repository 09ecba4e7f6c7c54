// Generated from the engine's operations by `./dev types`. Do not edit.
export type * from "./events";
import type { TasksOperations } from "./tasks";
export type * from "./tasks";
import type { SourcesOperations } from "./sources";
export type * from "./sources";
import type { SettingsOperations } from "./settings";
export type * from "./settings";
import type { LibraryOperations } from "./library";
export type * from "./library";
import type { SemanticOperations } from "./semantic";
export type * from "./semantic";
import type { CatalogOperations } from "./catalog";
export type * from "./catalog";
import type { AssistantsOperations } from "./assistants";
export type * from "./assistants";
import type { DiscoveryOperations } from "./discovery";
export type * from "./discovery";
import type { ProjectsOperations } from "./projects";
export type * from "./projects";
import type { InstallOperations } from "./install";
export type * from "./install";
import type { ApplyOperations } from "./apply";
export type * from "./apply";
import type { RunsOperations } from "./runs";
export type * from "./runs";
import type { SharingOperations } from "./sharing";
export type * from "./sharing";
import type { DesktopOperations } from "./desktop";
export type * from "./desktop";

export type Operations =
  & TasksOperations
  & SourcesOperations
  & SettingsOperations
  & LibraryOperations
  & SemanticOperations
  & CatalogOperations
  & AssistantsOperations
  & DiscoveryOperations
  & ProjectsOperations
  & InstallOperations
  & ApplyOperations
  & RunsOperations
  & SharingOperations
  & DesktopOperations;
