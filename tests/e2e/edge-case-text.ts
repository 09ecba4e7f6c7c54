import type { Home } from "../harness/index.ts";

/** Names of maximum length, without line break opportunities, or in non-Latin scripts. */
export const NAMES = {
  unbroken: "averylongskillnamewithoutanyhyphenthatgoesonandonandneverbreaks",
  long: "quarterly-infrastructure-cost-review-and-capacity-planning-guide",
  japanese: "日本語の技術文書を読みやすく書き直して用語と表記を統一するための手引き",
  arabic: "مراجعة-الشيفرة-البرمجية-قبل-الدمج",
  hebrew: "בדיקת-קוד",
  assistant: "Platform reliability and developer experience reviewer for Europe",
  arabicAssistant: "مساعد مراجعة الشيفرة (تجريبي)",
  emojiAssistant: "🚀 发布助手 🎉",
  source: "the-platform-engineering-guild/shared-skills-for-every-product-team",
  project: "customer_facing_storefront_and_checkout_services_monorepo_2027_rewrite",
};

const LONG_WORD = "Donaudampfschifffahrtsgesellschaftskapitän".repeat(4);
const ARABIC =
  "يراجع التغييرات قبل الدمج ويبحث عن الأخطاء والاختبارات الناقصة في ملفات TypeScript، ثم يرتبها حسب الأهمية.";
const JAPANESE = "技術文書を読みやすく書き直し、用語と表記を統一します。仕様書や手順書を書くときに使ってください。🎌✨";

const EDGE_CASE_MARKDOWN = [
  `# ${LONG_WORD}`,
  ARABIC,
  `- ${ARABIC}\n- ${ARABIC}`,
  JAPANESE,
  `See [${LONG_WORD}](https://example.com/${LONG_WORD}) and \`${LONG_WORD}\`.`,
  `|${" Environment |".repeat(8)}\n|${"---|".repeat(8)}\n|${" production |".repeat(8)}`,
  `\`\`\`sh\necho ${LONG_WORD}\n\`\`\``,
].join("\n\n");

/** Writes the skills of `NAMES` into `directory`. Two of them conflict, and two declare the same MCP server. */
export function writeEdgeCaseSkills(home: Home, directory: string): void {
  const mcpConfig = { command: `/opt/${LONG_WORD}/server`, env: { [LONG_WORD.slice(0, 25).toUpperCase()]: "" } };
  const writeSkill = (name: string, description: string, body: string, fields = {}) =>
    home.writeSkill(`${directory}/${name}`, description, body, fields);
  writeSkill(NAMES.unbroken, LONG_WORD, EDGE_CASE_MARKDOWN, {
    license: `Proprietary, see ${LONG_WORD}`,
    author: LONG_WORD,
    version: "2027.1.2-release-candidate.14+build.20270102",
    tags: [LONG_WORD, "言語:日本語"],
    calls: [`missing-${NAMES.unbroken.slice(10)}`],
    "allowed-tools": `Bash(${LONG_WORD})`,
    mcpConfig,
  });
  home.writeFile(`${directory}/${NAMES.unbroken}/references/${LONG_WORD}.md`, LONG_WORD);
  writeSkill(NAMES.long, "Reviews what each service costs. ".repeat(25), "Always add packages with `npm install`.", {
    mcpConfig,
  });
  writeSkill(NAMES.japanese, JAPANESE.repeat(3), `## ${LONG_WORD}\n\nUse pnpm for every install. Never run npm.`);
  writeSkill(NAMES.arabic, `${ARABIC} ${ARABIC}`, `# مراجعة الشيفرة\n\n${ARABIC}\n\n1. ${ARABIC}\n2. ${ARABIC}`);
  writeSkill(NAMES.hebrew, "בודק שינויים לפני מיזוג ומחפש באגים ובדיקות חסרות (גם ב-React).", "קרא את כל השינוי.");
}

/** Creates a source, a library, three assistants and a project from `NAMES`. */
export async function seedEdgeCaseData(home: Home): Promise<void> {
  const { assistant, project } = NAMES;
  writeEdgeCaseSkills(home, "guild");
  await home.runCli("source", "add", "./guild", "--name", NAMES.source);
  await home.runCli(
    "assistant",
    "create",
    assistant,
    "--persona",
    `${ARABIC}\n\n${LONG_WORD}`,
    "--model",
    LONG_WORD.slice(0, 80),
  );
  for (const name of [NAMES.arabicAssistant, NAMES.emojiAssistant]) await home.runCli("assistant", "create", name);
  for (const name of [NAMES.unbroken, NAMES.long, NAMES.japanese, NAMES.arabic]) {
    await home.runCli("add", name, "--to", assistant, "--yes");
  }
  home.writeFile(`${project}/package.json`, JSON.stringify({ dependencies: { react: "19", pg: "8" } }));
  await home.runCli("project", "add", project);
}
