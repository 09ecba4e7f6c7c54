// Generated from the engine's operations by `./dev types`. Do not edit.

export type Budget = { 
/**
 * The maximum length of the on-demand list that the client sends to the model untruncated.
 */
listing_characters: number, prompt_tokens: number, };

/**
 * An absent field keeps its stored value.
 */
export type PreferenceChanges = { offline?: boolean, theme?: Theme, prompt_tokens?: number, listing_characters?: number, };

export type Preferences = { offline: boolean, theme: Theme, budget: Budget, };

export type Settings = { preferences: Preferences, 
/**
 * Whether `KITBAG_OFFLINE` is set, which overrides `preferences.offline`.
 */
forced_offline: boolean, home: string, log: string, version: string, };

export type Theme = "system" | "light" | "dark";

export type SettingsOperations = {
  get_settings: { request: null; response: Settings };
  save_preferences: { request: PreferenceChanges; response: null };
};
