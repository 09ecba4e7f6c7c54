import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore } from "./store";

/** Returns a component that calls `loadComponent` on first render. `React.lazy` would delay it by up to 300 ms. */
export function lazyComponent<Props extends object>(
  loadComponent: () => Promise<ComponentType<Props>>,
  renderPlaceholder: (props: Props) => ReactNode = () => null,
) {
  const state = createStore<{ Component?: ComponentType<Props>; error?: unknown }>({});
  let loadPromise: Promise<void> | undefined;
  const preloadComponent = () => {
    loadPromise ??= loadComponent().then(
      (Component) => state.set({ Component }),
      (error: unknown) => state.set({ error }),
    );
    return loadPromise;
  };
  function LazyComponent(props: Props) {
    const { Component, error } = state.useValue();
    useEffect(() => void preloadComponent(), []);
    if (error) throw error;
    return Component ? <Component {...props} /> : renderPlaceholder(props);
  }
  return Object.assign(LazyComponent, { preload: preloadComponent });
}
