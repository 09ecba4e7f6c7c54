import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { e2eTest, waitUntil } from "../harness/index.ts";

e2eTest("adds, inspects, removes and restores a source", async (app) => {
  const { home } = app;
  home.writeSkill("harbour/skills/tides", "Reads a printed tide table.", "Read the table.");
  home.writeSkill("harbour/.tool/tides", "Reads a printed tide table.", "Read the table.");
  home.writeFile("harbour/skills/blank/SKILL.md", "");
  await app.openWindow();
  await app.getByRole("button", /^Sources/).click();
  await app.getByText("Kitbag is offline. Remote sources keep the skills they last had.").waitFor();

  await app.getByRole("button", "Add source").click();
  await app.getByRole("textbox", "Link or path").fill(join(home.path, "harbor"));
  await app.pressKeys("Enter");
  await app.getByRole("dialog").getByRole("alert").waitFor();
  await app.saveScreenshot("sources-add");
  await app.getByRole("textbox", "Link or path").fill(join(home.path, "harbour"));
  await app.pressKeys("Enter");

  await app.getByRole("button", /^harbour/).click();
  await app.getByText("skills/blank/SKILL.md:1").waitFor();
  await app.checkAccessibility();
  await app.saveScreenshot("sources");
  await app.getByRole("button", "Remove harbour").click();
  await app.getByRole("button", "Undo").click();
  await app.getByRole("button", "Browse 1 skill").click();
  await app.getByRole("article", "tides").waitFor();
});

e2eTest("installs a skills.sh result and cancels a stalled request", async (app) => {
  const skill = "---\nname: tides\ndescription: Reads a tide table.\n---\nRead it.\n";
  const cancelledUrls: string[] = [];
  const server = createServer(({ url, headers, socket }, response) => {
    const searchResult = { name: "tides", skillId: "tides", source: `${headers.host}/tides/SKILL.md`, installs: 1200 };
    if (url === "/stalled.zip") socket.on("close", () => cancelledUrls.push(url));
    else response.end(url?.startsWith("/api/search") ? JSON.stringify({ skills: [searchResult] }) : skill);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  app.home.env.KITBAG_SKILLS_SH = origin;
  await app.openWindow();
  await app.getByRole("button", /^Sources/).click();
  await app.getByRole("button", "Search skills.sh").click();
  await app.getByRole("textbox", "Words to send").fill("tides");
  await app.pressKeys("Enter");
  await app.getByRole("button", "Install tides").click();
  await app.getByRole("dialog").getByText("Installed").waitFor();
  await app.saveScreenshot("sources-registry");
  await app.pressKeys("Escape");

  await app.getByRole("button", "Add source").click();
  await app.getByRole("textbox", "Link or path").fill(`${origin}/stalled.zip`);
  await app.pressKeys("Enter");
  await app.getByRole("dialog").getByRole("progressbar").waitFor();
  await app.saveScreenshot("sources-progress");
  await app.getByRole("button", "Cancel").click();
  await waitUntil(async () => assert.equal(cancelledUrls.length, 1));
});
