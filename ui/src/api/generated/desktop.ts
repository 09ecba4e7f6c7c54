// Generated from the engine's operations by `./dev types`. Do not edit.

export type OpenInEditor = { 
/**
 * A text file, or a skill directory whose `SKILL.md` is opened.
 */
path: string, };

export type DesktopOperations = {
  open_in_editor: { request: OpenInEditor; response: null };
};
