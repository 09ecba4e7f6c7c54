import { e2eTest } from "../harness/index.ts";
import { createConflictingAssistant } from "./fixtures.ts";

for (const [theme, width, height] of [
  ["light", 1400, 860],
  ["dark", 960, 600],
] as const) {
  e2eTest(`passes axe on the main screens, ${theme} at ${width} by ${height}`, async (app) => {
    await createConflictingAssistant(app.home, "Shop");
    await app.openWindow();
    await app.resizeWindow(width, height);
    await app.getByRole("article").getByRole("button").click();
    await app.setTheme(theme);
    await app.getByText("Text only").waitFor();
    await app.checkAccessibility();

    await app.getByRole("button", "Filter and sort").click();
    await app.getByRole("menu").waitFor();
    await app.checkAccessibility();
    await app.pressKeys("Escape");

    await app.navigateTo("Shop");
    for (const tab of [/^Skills/, "Persona", "Prompt", "Connections", "Settings", "Chat"]) {
      await app.getByRole("tab", tab).click();
      await app.getByText("Loading").waitForNone();
      await app.checkAccessibility();
    }

    for (const [keys, expectedElement] of [
      ["Control+n", "Software engineer"],
      ["Control+k", "Go to Settings"],
      ["Control+2", "Check for updates"],
      ["Control+3", "All skills"],
      ["Control+4", "Add project"],
      ["Control+5", "Your sources"],
      ["Control+,", "Work offline"],
    ] as const) {
      await app.pressKeys(keys);
      await app.getByText(expectedElement).waitFor();
      await app.checkAccessibility();
      await app.pressKeys("Escape");
      await app.getByRole("dialog").waitForNone();
    }
  });
}
