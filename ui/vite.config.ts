import react from "@vitejs/plugin-react";
import shapes from "lucide-static/icon-nodes.json" with { type: "json" };
import { defineConfig, type Plugin } from "vitest/config";

const ICON_SHAPES = "virtual:icon-shapes";

/** Exports each Lucide icon's path data as a JSON string, so that only rendered icons are parsed. */
const iconShapes: Plugin = {
  name: "icon-shapes",
  resolveId: (id) => (id === ICON_SHAPES ? id : undefined),
  load(id) {
    if (id !== ICON_SHAPES) return;
    const texts = Object.entries(shapes).map(([name, shape]) => [name, JSON.stringify(shape)]);
    return `export default ${JSON.stringify(Object.fromEntries(texts))}`;
  },
};

export default defineConfig({
  plugins: [react(), iconShapes],
  resolve: { tsconfigPaths: true },
  build: {
    // The content security policy blocks fonts inlined as `data:` URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
  test: { environment: "jsdom" },
});
