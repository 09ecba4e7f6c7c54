import assert from "node:assert/strict";
import { e2eTest, waitUntil } from "../harness/index.ts";
import { createConflictingAssistant } from "./fixtures.ts";

e2eTest("quotes, settles and reopens a contradiction", async (app) => {
  await createConflictingAssistant(app.home, "Shop");
  await app.openWindow();
  await app
    .getByRole("navigation")
    .getByRole("button", /^Shop 1 warning/)
    .click();
  const getConflictCard = app.getByRole("complementary").getByRole("article").filterByText("Contradiction");
  await getConflictCard.getByCss("mark").filterByText("pnpm").waitFor();
  await getConflictCard.getByCss("figure").filterByText("Last word").getByText("monorepo-setup").waitFor();

  await getConflictCard.getByRole("button", /^Tooling, line/).click();
  await app.getByRole("dialog").getByCss("mark").filterByText("Use pnpm for every install.").waitFor();
  await app.pressKeys("Escape");
  await getConflictCard.getByRole("button", /^Tooling, line/).waitForFocus();

  await getConflictCard.getByRole("button", /^Other fixes/).click();
  await app.getByRole("menuitem", "Move team-conventions below monorepo-setup").click();
  await getConflictCard.getByCss("figure").filterByText("Last word").getByText("team-conventions").waitFor();

  await getConflictCard.getByRole("button", "Follow npm").click();
  await app.getByText("None open").waitFor();
  await app.restartWindow();
  await app.navigateTo("Shop");
  await app.getByRole("tab", "Prompt").click();
  await app.getByText(/## Decisions.*Follow monorepo-setup.*Disregard team-conventions/).waitFor();

  await app.getByRole("button", "1 settled").click();
  await app.getByRole("button", "Reopen").click();
  await app.getByRole("heading", "1 warning").waitFor();
  await app.getByText("## Decisions").waitForNone();
});

e2eTest("warns of a conflict in the Marketplace before the skill is attached", async (app) => {
  await createConflictingAssistant(app.home, "Shop");
  await app.home.runCli("detach", "Shop", "monorepo-setup");
  await app.openWindow();
  await app.getByRole("searchbox").typeText("monorepo-setup");
  await app.getByRole("article", "monorepo-setup").getByRole("button").click();
  await app.getByText("Would clash with team-conventions").waitFor();
  await app.getByRole("button", "See both lines").click();
  await waitUntil(async () => assert.equal((await app.getByRole("dialog").getByCss("figure").getAllTexts()).length, 2));
});

e2eTest("dismisses or mutes a duplicate server and attaches a missing skill", async (app) => {
  const { home } = app;
  const mcpConfig = { command: "tide-server" };
  home.writeSkill("harbour/mooring", "Plans where each boat ties up.", "Plan the berths.", { mcpConfig });
  home.writeSkill("harbour/ferry", "Prints the ferry's timetable.", "List the crossings.", {
    mcpConfig,
    calls: ["handoff"],
  });
  await home.runCli("assistant", "create", "Harbour");
  await home.runCli("add", "./harbour", "--all", "--yes", "--to", "Harbour");
  await app.openWindow();
  await app.navigateTo("Harbour");
  const getConflictCard = (kind: string) => app.getByRole("complementary").getByRole("article").filterByText(kind);

  await getConflictCard("Missing skill").getByRole("button", "Add handoff").click();
  await app.getByRole("list", "Stack").getByText("handoff").waitFor();
  await getConflictCard("Missing skill").waitForNone();

  await getConflictCard("Same server").getByRole("button", "Not a problem").click();
  await app.getByRole("status").filterByText("not a problem").getByRole("button", "Undo").click();
  await getConflictCard("Same server").getByRole("button", "Mute one").click();
  await app.getByRole("menuitem", "Mute ferry").click();
  await app.getByText("None found").waitFor();
  assert.equal(await app.getByRole("switch", "Use ferry").getProperty("checked"), false);
});
