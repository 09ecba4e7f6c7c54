/** Formats `count` with thousands separators. Avoids `Intl`, whose initialization slows startup. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Formats `count` with its noun: "1 skill", "1,200 skills". */
export function pluralize(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

/** Formats the estimate `tokens` as a rounded value, such as "about 1.4k tokens". */
export function formatTokens(tokens: number): string {
  if (tokens < 995) return `about ${pluralize(tokens < 100 ? tokens : Math.round(tokens / 10) * 10, "token")}`;
  const thousands = tokens / 1000;
  return `about ${thousands < 9.95 ? thousands.toFixed(1) : formatCount(thousands)}k tokens`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 999_500) return `${Math.round(bytes / 1000)} kB`;
  return `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** Formats `time`, a Unix timestamp in milliseconds, relative to `now`. */
export function formatTimeAgo(time: number, now = Date.now()): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${pluralize(Math.floor(minutes / 60), "hour")} ago`;
  return `${pluralize(Math.floor(minutes / (24 * 60)), "day")} ago`;
}

/** Joins `items` as "a", "a and b" or "a, b and c". */
export function formatList(items: readonly string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

/** Formats up to two `names` as a list, and more as a count. */
export function formatSkillNames(names: readonly string[]): string {
  return names.length > 2 ? pluralize(names.length, "skill") : formatList(names);
}

/** Capitalizes `text` and appends a period, both of which engine messages omit. */
export function formatSentence(text: string): string {
  const capitalised = text.replace(/^[a-z](?=[a-z]*[ ,])/, (character) => character.toUpperCase());
  return /[.!?…]$/.test(capitalised) ? capitalised : `${capitalised}.`;
}
