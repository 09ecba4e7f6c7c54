export type CommandSuggestion = { name: string; description: string; argument_hint?: string | null };

export type InputState = { text: string; caret: number };

const BUILTIN_COMMANDS: CommandSuggestion[] = [
  { name: "skills", description: "List the skills that are loaded" },
  { name: "reload", description: "Read the stack again" },
];

/** Returns the partial slash command that ends at `caret`, if any. */
function findCommandAtCaret({ text, caret }: InputState): string | undefined {
  return /(?:^|\s)(\/[^\s/]*)$/.exec(text.slice(0, caret))?.[1];
}

/** Returns completions for the command at the caret: exact matches, then prefix matches, then substring matches. */
export function suggestCommands(input: InputState, skills: readonly CommandSuggestion[]): CommandSuggestion[] {
  const command = findCommandAtCaret(input)?.toLowerCase();
  if (command === undefined) return [];
  const prefix = command.slice(1);
  const isFirstWord = input.text.slice(0, input.caret).trimStart().length === command.length;
  const builtins = BUILTIN_COMMANDS.filter(({ name }) => isFirstWord && !skills.some((skill) => skill.name === name));
  const rankSuggestion = ({ name }: CommandSuggestion) => (name === prefix ? 0 : name.startsWith(prefix) ? 1 : 2);
  return [...skills, ...builtins]
    .filter(({ name }) => name.includes(prefix))
    .sort((left, right) => rankSuggestion(left) - rankSuggestion(right));
}

export function isComplete(input: InputState, name: string): boolean {
  return findCommandAtCaret(input) === `/${name}`;
}

export function completeCommand(input: InputState, name: string): InputState {
  const before = `${input.text.slice(0, input.caret - (findCommandAtCaret(input)?.length ?? 0))}/${name} `;
  return { text: before + input.text.slice(input.caret).replace(/^\S* ?/, ""), caret: before.length };
}

/** Prepends `/name` to `text`, or appends it if `text` already starts with a command. */
export function insertSkill(text: string, name: string): InputState {
  const rest = text.trim() === "/" ? "" : text.trim();
  const joined = rest.startsWith("/") ? `${rest} /${name} ` : `/${name} ${rest}`;
  return { text: joined, caret: joined.length };
}
