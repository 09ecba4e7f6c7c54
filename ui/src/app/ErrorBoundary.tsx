import { Component, type ReactNode } from "react";
import { ErrorNotice, Screen } from "@/controls";

/** Catches a render error in `children` and shows it, so that the rest of the window stays mounted. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Screen title="This screen could not be shown">
        <ErrorNotice error={this.state.error} onRetry={() => this.setState({ error: undefined })} />
      </Screen>
    );
  }
}
