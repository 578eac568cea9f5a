import { type Browser, chromium } from "playwright-core";
import { browserPath } from "../support/services.js";

const QUIET_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const executablePath = browserPath();

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath, args: QUIET_FLAGS });
}
