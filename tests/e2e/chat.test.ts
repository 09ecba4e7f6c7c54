import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { waitUntil } from "../harness/index.ts";
import { isolatedTest } from "../mocks/isolated-test.ts";

isolatedTest(import.meta.filename, "runs a chat through Claude Code", async (app, model) => {
  const { home } = app;
  await home.runCli("assistant", "create", "Gardener", "--persona", "You tend a garden.");
  const gate = home.writeSkill("src/gate", "Minds the gate.", "The garden gate stays open at dusk.");
  const mcpConfig = { command: "echo-server" };
  const prune = home.writeSkill("src/prune", "Prunes a plant.", "Prune the $0. At nightfall, latch every entrance.", {
    mcpConfig,
  });
  for (const directory of [gate, prune]) await home.runCli("add", directory, "--to", "Gardener", "--yes");
  await home.runCli("attach", "Gardener", "prune", "--on-demand");
  await app.openWindow();
  await app.navigateTo("Gardener");

  await app.getByRole("tab", "Connections").click();
  await app.getByRole("article", "prune/default").getByRole("button", "Test").click();
  await app.getByText("It works, and offers 1 tool.").waitFor();
  await app.getByRole("button", "Add a connection").click();
  await app.getByRole("textbox", "Name").fill("weather");
  await app.getByRole("textbox", "Command or address").fill("echo-server");
  await app.getByRole("textbox", "Environment variables").fill("ECHO_TOKEN");
  await app.getByRole("dialog").getByRole("button", "Add").click();
  await app.getByRole("article", "weather").getByText("Needs a value").waitFor();
  await app.checkAccessibility();
  await app.saveScreenshot("connections");
  await app.getByRole("button", "Remove weather").click();
  await app.getByRole("article", "weather").waitForNone();

  await app.getByRole("tab", "Chat").click();
  const message = app.getByRole("textbox", "Message");
  const getTurn = (turnNumber: number) => app.getByRole("article", `Turn ${turnNumber}`);
  await message.typeText("/pru");
  await app.getByRole("option").filterByText("/prune").waitFor();
  await app.checkAccessibility();
  await app.saveScreenshot("chat-completion");
  await app.pressKeys("Enter");
  model.setResponses({ tool: "Bash", input: { command: "touch pruned" } }, { text: "The **roses** are pruned." });
  await message.typeText("roses");
  await app.pressKeys("Enter");
  await app.getByRole("button", "Allow").waitFor();
  await app.saveScreenshot("chat-permission");
  await app.getByRole("button", "Allow").click();
  await getTurn(1).getByCss("strong").filterByText("roses").waitFor();
  await getTurn(1).getByText("Invoked prune").waitFor();
  assert.match(model.readLastRequest(), /You tend a garden.*stays open at dusk/s);
  assert.match(model.readLastRequest(), /Prune the roses\./);
  const workspaces = join(home.path, ".kitbag/workspaces");
  const workspaceHasFile = (file: string) => existsSync(join(workspaces, readdirSync(workspaces)[0] ?? "", file));
  assert.ok(workspaceHasFile("pruned"));

  model.setResponses(
    { tool: "Bash", input: { command: "touch felled" } },
    { text: "Let me think", unfinished: "hang" },
  );
  await message.typeText("the oak");
  await app.getByRole("button", "Insert skill").click();
  await app.getByRole("menuitem").filterByText("/prune").click();
  await message.waitForFocus();
  await app.pressKeys("Enter");
  await getTurn(2).getByText("/prune the oak").waitFor();
  await app.getByRole("button", "Deny").click();
  await getTurn(2).getByText("Let me think").waitFor();
  await app.getByRole("button", "Stop").click();
  await getTurn(2).getByText("Stopped").waitFor();
  assert.ok(!workspaceHasFile("felled"));

  model.setResponses({ status: 429, repeat: true });
  await message.typeText("And the hedge?");
  await app.pressKeys("Enter");
  await getTurn(3).getByRole("alert").filterByText("Wait a minute").waitFor();
  await waitUntil(async () => assert.equal(await message.getProperty("value"), "And the hedge?"));
  await app.checkAccessibility();
  await app.saveScreenshot("chat");

  await app.restartWindow();
  await app.navigateTo("Gardener");
  await app.getByRole("tab", "Chat").click();
  model.setResponses({ text: "Trimmed." });
  await getTurn(3).getByRole("button", "Try again").click();
  await getTurn(4).getByText("Trimmed.").waitFor();
  assert.match(model.readLastRequest(), /are pruned.*And the hedge/s);

  const quotes = [
    { skill: "gate", text: "The garden gate stays open at dusk." },
    { skill: "prune", text: "At nightfall, latch every entrance." },
  ];
  model.setResponses({ text: JSON.stringify({ contradictions: [{ subject: "The gate", quotes }] }), any: true });
  await app.getByRole("tab", /^Skills/).click();
  await app.getByRole("button", "Deep review").click();
  await app.getByRole("dialog").filterByText("to Claude Code").getByRole("button", "Send").click();
  await app.getByRole("article", "The gate").getByText("Found by the model").waitFor();
  await app.saveScreenshot("deep-review");

  await app.getByRole("tab", "Settings").click();
  await app.getByRole("textbox", "Allowed tools").waitFor();
  await app.saveScreenshot("provider-claude");
  await app.getByRole("combobox", "Runs on").selectOption("A compatible server, such as Ollama or llama.cpp");
  await app.getByRole("textbox", "Base URL").fill(model.url);
  await app.pressKeys("Enter");
  await app.getByText("Key, if the server needs one").waitFor();
  await app.checkAccessibility();
  await app.saveScreenshot("provider-compatible");
  await app.getByRole("tab", "Chat").click();
  await message.typeText("Who are you now?");
  await app.pressKeys("Enter");
  await getTurn(5).getByText("Hello from the mock.").waitFor();
  assert.match(model.readLastRequest(), /chat\/completions.*Trimmed.*Who are you now/s);

  home.writeSkill("plot/.claude/skills/sow", "Sows seed.", "Sow in rows.");
  await home.runCli("project", "add", "plot");
  await app.getByRole("combobox", "Project").selectOption("plot");
  await app.getByRole("button", "Trust this project…").click();
  await app
    .getByRole("dialog")
    .getByText(/found nothing/)
    .waitFor();
  await app.getByRole("dialog").getByRole("button", "Trust").click();
  await app.getByRole("dialog").waitForNone();
  model.setResponses({ text: "In rows, and", unfinished: "hang" });
  await message.typeText("/sow beans");
  await app.pressKeys("Enter");
  await getTurn(1).getByText("In rows, and").waitFor();
  await app.getByRole("button", "Stop").click();
  await getTurn(1).getByText("Invoked sow").waitFor();
  await app.resizeWindow(960, 600);
  await app.setTheme("dark");
  await app.getByRole("button", "History").click();
  await app.saveScreenshot("chat-small");
  await app.getByText("/prune roses").click();
  await getTurn(5).waitFor();
});
