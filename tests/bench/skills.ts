import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY_ROOT } from "../harness/index.ts";

const STARTERS_DIRECTORY = join(REPOSITORY_ROOT, "src-tauri/builtin/skills");
const MEDIAN_BODY_BYTES = 6300;
const RARE_WORD_COUNT = 60_000;

const starterLines = readdirSync(STARTERS_DIRECTORY)
  .flatMap(
    (name) =>
      readFileSync(join(STARTERS_DIRECTORY, name, "SKILL.md"), "utf8")
        .split("\n---\n")[1]
        ?.split("\n") ?? [],
  )
  .filter((line) => line.length > 30 && /^[-A-Z\d]/.test(line));
const starterWords =
  starterLines
    .join(" ")
    .toLowerCase()
    .match(/\b[a-z]{4,}\b/g) ?? [];

/** Returns a seeded xorshift generator of numbers in [0, 1). */
function createRandomGenerator(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0 || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/**
 * Writes `count` skills of realistic size under `directory` and returns their names. The text mixes starter skill
 * lines with generated words.
 */
export function writeSkills(directory: string, count: number, seed: number): string[] {
  const random = createRandomGenerator(seed);
  const pickRandomItem = (items: string[]) => items[Math.floor(random() * items.length)];
  const generateRareWord = () =>
    [...String(Math.floor(RARE_WORD_COUNT ** random()) + 100)]
      .map((digit) => "bdfgklmprt".charAt(Number(digit)) + "aeiou".charAt(Number(digit) % 5))
      .join("");
  const generateWords = (length: number) =>
    Array.from({ length }, () => (random() < 0.15 ? generateRareWord() : pickRandomItem(starterWords))).join(" ");
  return Array.from({ length: count }, (_, index) => {
    const name = `${pickRandomItem(starterWords)}-${generateRareWord()}-${seed}-${index}`;
    const size = MEDIAN_BODY_BYTES * 2 ** (3 * random() - 1.5);
    let body = `# ${generateWords(3)}\n`;
    while (body.length < size)
      body +=
        random() < 0.1 ? `\n## ${generateWords(2)}\n\n` : `${pickRandomItem(starterLines)} ${generateWords(3)}.\n`;
    mkdirSync(join(directory, name), { recursive: true });
    const frontmatter = `name: ${name}\ndescription: Helps ${generateWords(14)}. Use when ${generateWords(14)}.\nlicense: MIT\n`;
    writeFileSync(join(directory, name, "SKILL.md"), `---\n${frontmatter}---\n\n${body}`);
    writeFileSync(join(directory, name, "reference.md"), `${generateWords(40)}\n`);
    return name;
  });
}
