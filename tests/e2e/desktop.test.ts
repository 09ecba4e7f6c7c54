import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { e2eTest, waitUntil } from "../harness/index.ts";

e2eTest("opens a skill in the external editor and reports a missing file manager", async (app) => {
  const { home } = app;
  const opener = home.writeFile("bin/xdg-open", '#!/bin/sh\necho "$1" > "$HOME/opened"\n');
  chmodSync(opener, 0o755);
  home.env.PATH = `${dirname(opener)}:${home.env.PATH}`;
  home.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${join(home.path, "no-bus")}`;
  await home.runCli("add", "tdd");
  await app.openWindow();
  await app.navigateTo("Library");
  await app.getByRole("article", "tdd").getByRole("button").click();

  await app.getByRole("button", "More actions").click();
  await app.getByRole("menuitem", "Open in my editor").click();
  const readOpenedPath = () => readFileSync(join(home.path, "opened"), "utf8").trim();
  await waitUntil(() => assert.equal(readOpenedPath(), join(home.path, ".kitbag/skills/tdd/SKILL.md")));

  await app.getByRole("button", "More actions").click();
  await app.getByRole("menuitem", "Show in the file manager").click();
  await app.getByText("No file manager could show").waitFor();
  await app.pressKeys("Escape");
  await app.getByText("No file manager could show").waitForNone();
});
