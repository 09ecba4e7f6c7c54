import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/font.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./controls";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient, startListening } from "./api";
import { App } from "./app/App";
import { prefetchSettings } from "./app/settings/queries";
import { preloadIcons } from "./controls";
import { reportReconcileFailures } from "./features/apply/failures";
import { isTextInputEvent } from "./lib/keys";
import { prefetchFirstCards } from "./shared/catalog/useCatalogPages";

/** The maximum time for which prefetching can delay the first render. */
const FIRST_RENDER_TIMEOUT_MS = 250;

void startListening();
reportReconcileFailures();

// The webview's context menu offers Back and Reload, so allow it only on text inputs and selected text.
window.addEventListener("contextmenu", (event) => {
  if (!isTextInputEvent(event) && getSelection()?.isCollapsed) event.preventDefault();
});

// Wait for the theme, font, icons and cards, to avoid a separate layout pass for each.
void Promise.race([
  Promise.allSettled([
    prefetchFirstCards(),
    prefetchSettings(),
    preloadIcons(),
    document.fonts.load('1em "Inter Variable"'),
  ]),
  new Promise((resolve) => setTimeout(resolve, FIRST_RENDER_TIMEOUT_MS)),
]).then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  ),
);
