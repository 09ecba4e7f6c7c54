import assert from "node:assert/strict";
import { e2eTest, waitUntil } from "../harness/index.ts";
import { listPromptSkills, listStackedSkills, writeTeamSkills } from "./fixtures.ts";

e2eTest("searches, installs, attaches and reorders skills, and persists them across a restart", async (app) => {
  const { home } = app;
  const expectStack = (...names: string[]) =>
    waitUntil(async () => assert.deepEqual(await listStackedSkills(app), names));
  const expectPrompt = (...names: string[]) =>
    waitUntil(async () => assert.deepEqual(await listPromptSkills(home, "Shop"), names));

  // Starter skills are available without setup, and the category chips update with the query.
  await app.openWindow();
  await app.getByRole("article").waitFor();
  const [allSkillsChip] = await app.getByRole("button", /^All \d/).getAllTexts();
  await app.pressKeys("/");
  await app.getByRole("searchbox").waitForFocus();
  await app.getByRole("searchbox").typeText("code-review");
  await waitUntil(async () => assert.match((await app.getByRole("article").getAllTexts())[0] ?? "", /^code-review/));
  assert.notEqual((await app.getByRole("button", /^All \d/).getAllTexts())[0], allSkillsChip);
  await app.getByRole("button", "Install code-review").click();
  await app.getByRole("article", "code-review").getByText("Installed").waitFor();
  assert.deepEqual(
    (await home.runJson<{ name: string }[]>("list")).map(({ name }) => name),
    ["code-review"],
  );

  // A source added through the CLI appears without a restart.
  await home.runCli("source", "add", writeTeamSkills(home), "--name", "team");
  await app.getByRole("searchbox").fill("lighthouse");
  await app
    .getByRole("article", "lighthouse-log")
    .getByRole("button", /^lighthouse-log/)
    .click();
  const details = app.getByRole("complementary", "lighthouse-log");
  await details.getByText("Record the wind").waitFor();
  await details.getByRole("link", "the form").click();
  await details.getByText("Date, wind, ships sighted.").waitFor();

  // Create an assistant with a persona.
  await app.navigateTo("New assistant");
  await app.getByRole("textbox", "Name").typeText("Shop");
  await app.pressKeys("Enter");
  await app.getByRole("tab", "Persona").click();
  await app.getByRole("textbox", "Persona").typeText("You keep a small shop.");
  await app.getByRole("tab", /^Skills/).click();

  // When opened from an assistant, the Marketplace installs and attaches in one click.
  await app.getByRole("button", "Browse the Marketplace").click();
  for (const name of ["lighthouse-log", "team-conventions", "code-review"]) {
    await app.getByRole("searchbox").fill(name);
    await app.getByRole("button", `Add ${name}`).click();
    await app.getByRole("article", name).getByText("Added").waitFor();
  }
  await app.getByRole("button", "Done").click();
  await expectStack("lighthouse-log", "team-conventions", "code-review");
  await expectPrompt("lighthouse-log", "team-conventions", "code-review");

  await app.getByRole("button", "Reorder lighthouse-log").dragTo(app.getByRole("button", "Reorder code-review"));
  await expectStack("team-conventions", "code-review", "lighthouse-log");
  await expectPrompt("team-conventions", "code-review", "lighthouse-log");

  await app.getByRole("button", "Reorder code-review").focus();
  await app.pressKeys("Space");
  await app.getByText("code-review is at position 2 of 3").waitFor();
  await app.pressKeys("ArrowUp");
  await app.getByText("code-review is at position 1 of 3").waitFor();
  await app.pressKeys("Space");
  await expectPrompt("code-review", "team-conventions", "lighthouse-log");
  await app.getByRole("button", "Reorder code-review").waitForFocus();

  await app.getByRole("switch", "Use team-conventions").click();
  await app.getByRole("combobox", "When code-review is loaded").selectOption("On demand");
  await expectPrompt("lighthouse-log");

  // Undo reattaches a detached skill with its previous settings.
  await app.getByRole("button", "More for team-conventions").click();
  await app.getByRole("menuitem", "Detach").click();
  await expectStack("code-review", "lighthouse-log");
  await app.getByRole("status").filterByText("Detached").getByRole("button", "Undo").click();
  await expectStack("code-review", "team-conventions", "lighthouse-log");

  await app.restartWindow();
  await app.navigateTo("Shop");
  await expectStack("code-review", "team-conventions", "lighthouse-log");
  assert.equal(await app.getByRole("switch", "Use team-conventions").getProperty("checked"), false);

  // The prompt preview updates after a change through the CLI.
  await app.getByRole("tab", "Prompt").click();
  const prompt = app.getByRole("list", "Parts of the prompt");
  await prompt.getByText("You keep a small shop.").waitFor();
  await prompt.getByText("- **code-review**:").waitFor();
  await prompt.getByText("## Skill: team-conventions").waitForNone();
  await home.runCli("enable", "Shop", "team-conventions");
  await prompt.getByText("## Skill: team-conventions").waitFor();
  await app.getByRole("button", "Copy the prompt").click();
  await app.getByRole("button", "Copied").waitFor();
  await app.getByRole("tab", "Persona").click();
  await app.getByRole("textbox", "Persona").fill("");
  await app.pressKeys("Control+v");
  await waitUntil(async () =>
    assert.match(
      await app.getByRole("textbox", "Persona").getProperty("value"),
      /^You keep a small shop\.\n\n.*## Skill: lighthouse-log/s,
    ),
  );
});

e2eTest("creates an assistant with a skill in two clicks on first launch", async (app) => {
  await app.openWindow();
  await app.getByRole("article").getByRole("button").click();
  await app.getByRole("button", "Add to a new assistant").click();
  await waitUntil(async () => assert.equal((await listPromptSkills(app.home, "Assistant")).length, 1));
});
