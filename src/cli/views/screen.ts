import type { CommandLine } from "../terminal/shell.js";

/** What a view needs to know of where it is shown. */
export interface Screen {
  width: number;
  command: CommandLine;
  /** Leave nothing out of long lists and values. */
  all?: boolean;
}

export function limitOn(screen: Screen, usual: number): number {
  return screen.all ? Number.POSITIVE_INFINITY : usual;
}
