import { Component, type ReactNode } from "react";
import { Problem } from "../ui/states.js";

/** Catches a page that cannot be drawn, or whose file went with an upgrade of the server. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    if (this.state.error === undefined) return this.props.children;
    return <Problem error={this.state.error} onRetry={() => location.reload()} />;
  }
}
