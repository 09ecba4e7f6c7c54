import assert from "node:assert/strict";
import { e2eTest, waitUntil } from "../harness/index.ts";
import { listPromptSkills, writeTeamSkills } from "./fixtures.ts";

e2eTest("navigates the Marketplace by keyboard and restores focus", async (app) => {
  await app.openWindow();
  const getCardButton = (index: number) => app.getByRole("article").nth(index).getByRole("button").nth(0);
  await getCardButton(1).waitFor();
  await app.pressKeys("/", "ArrowDown", "ArrowRight");
  await getCardButton(1).waitForFocus();
  await app.pressKeys("Enter");
  await app.getByRole("complementary").waitForFocus();
  await app.pressKeys("Escape");
  await getCardButton(1).waitForFocus();

  const filter = app.getByRole("button", "Filter and sort");
  await filter.focus();
  await app.pressKeys("Enter");
  await app.getByRole("menu").waitForFocus();
  await app.pressKeys("ArrowDown", "Enter");
  await app.getByText("No skill matches").waitFor();
  await filter.waitForFocus();

  await filter.click();
  await app.getByRole("menuitem", "With a tag…").click();
  await app.getByRole("textbox", "Tag").waitForFocus();
  await app.pressKeys("Escape");
  await filter.waitForFocus();
  await app.getByRole("button", "Clear the filters").click();
  await getCardButton(1).waitFor();
});

e2eTest("completes the main workflow by keyboard without losing focus", async (app) => {
  const { home } = app;
  await home.runCli("source", "add", writeTeamSkills(home));
  await app.openWindow();
  await app.getByRole("article").waitFor();

  await app.pressKeys("Control+n");
  await app.getByRole("textbox", "Name").waitForFocus();
  await app.pressKeys(..."Shop", "Enter");
  await app.getByText("No skills yet").waitFor();

  // Search the Marketplace, open the top result and attach it.
  await app.pressKeys("Control+1");
  await app.getByRole("searchbox").waitFor();
  await app.pressKeys("/", ..."team-conventions");
  await app.getByRole("article").nth(0).getByText("team-conventions").waitFor();
  await app.pressKeys("ArrowDown", "Enter");
  await app.getByRole("button", "Add to Shop").tabTo();
  await app.pressKeys("Enter");
  await app.getByRole("button", "In Shop").waitForFocus();
  await app.pressKeys("Enter");

  // Attach from the command palette and from the dialog, where Enter selects the top result.
  await app.getByRole("list", "Stack").waitFor();
  await app.pressKeys("Control+k");
  await app.getByRole("dialog").getByRole("combobox").waitForFocus();
  await app.pressKeys(..."add sk", "Enter");
  await app.getByRole("dialog").getByRole("searchbox").waitForFocus();
  await app.pressKeys(..."monorepo-setup");
  await app.getByRole("dialog").getByRole("listitem").nth(0).getByText("monorepo-setup").waitFor();
  await waitUntil(async () => {
    await app.pressKeys("Enter");
    assert.deepEqual(await listPromptSkills(home, "Shop"), ["team-conventions", "monorepo-setup"]);
  });
  await app.pressKeys("Escape", "Escape");
  await app.getByRole("dialog").waitForNone();

  await app.getByRole("button", "Reorder monorepo-setup").tabTo();
  await app.pressKeys("Space");
  await app.getByText("monorepo-setup is at position 2 of 2").waitFor();
  await app.pressKeys("ArrowUp");
  await app.getByText("monorepo-setup is at position 1 of 2").waitFor();
  await app.pressKeys("Space");
  await app.getByCss("figure").filterByText("Last word").getByText("team-conventions").waitFor();

  // Settling the conflict unmounts its card; focus must stay in the pane.
  await app.getByRole("button", "Follow pnpm").tabTo();
  await app.pressKeys("Enter");
  await app.getByRole("complementary", "Warnings").waitForFocus();
  await app.getByRole("button", "Undo").waitFor();
  await app.getByText("following pnpm").waitFor();
  await app.pressKeys("Control+z");
  await app.getByRole("heading", "1 warning").waitFor();

  await app.getByRole("button", "More for team-conventions").tabTo("Shift+Tab");
  await app.pressKeys("Enter");
  await app.getByRole("menu").waitForFocus();
  await app.pressKeys("ArrowUp", "Enter");
  await app.getByText("Detached team-conventions").waitFor();
  await app.getByRole("button", "Reorder monorepo-setup").waitForFocus();
});

e2eTest("focuses the chat input on open, except during arrow key tab navigation", async (app) => {
  await app.home.runCli("assistant", "create", "Gardener");
  await app.openWindow();
  await app.navigateTo("Gardener");
  const message = app.getByRole("textbox", "Message");
  await app.getByRole("button", "Chat").click();
  await message.waitForFocus();

  await app.getByRole("tab", "Connections").click();
  await app.pressKeys("ArrowRight");
  await message.waitFor();
  await app.pressKeys("ArrowRight");
  await app.getByRole("tab", "Settings").waitForFocus();

  await app.pressKeys("Control+k");
  await app.getByRole("combobox", /^Find/).typeText("chat");
  await app.getByRole("option").filterByText("Chat").waitFor();
  await app.pressKeys("Enter");
  await app.getByRole("dialog").waitForNone();
  await message.waitForFocus();

  await app.getByRole("tab", "Persona").click();
  await app.getByRole("tab", "Chat").click();
  await message.waitForFocus();
});

e2eTest("scrolls, sorts and filters a paginated catalog", async (app) => {
  for (let number = 100; number < 400; number++) {
    app.home.writeSkill(`many/knot-${number}`, `Ties knot number ${number}.`, `Tie knot ${number}.`);
  }
  await app.home.runCli("source", "add", "many", "--name", "knots");
  await app.openWindow();
  await app.getByRole("button", "All sources").click();
  await app.getByRole("menuitemcheckbox", /^knots/).click();
  await app.getByRole("button", "Filter and sort").click();
  await app.getByRole("menuitemcheckbox", "Name").click();
  await app.getByRole("button", "All 300").waitFor();
  await waitUntil(async () => {
    await app.evaluate(() => document.querySelector("[aria-label=Skills]")?.parentElement?.scrollTo({ top: 1e6 }));
    const cards = await app.getByRole("article").getAllTexts();
    assert.match(cards.at(-1) ?? "", /^knot-399/);
    assert.ok(cards.length < 60, "only what is near the screen is drawn");
  });
});
