import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";

const HAS_GROUPS = process.platform !== "win32";
/** Its input ends only when this process does. The group's id is its one argument. */
const WATCHDOG = 'read _; kill -s KILL -- "-$1"';

/**
 * Starts a program, with no shell, as the leader of a group, so that whatever it starts can be ended with it.
 * With no `input` it gets no pipe either, since some programs would read that in place of their folder.
 */
export function startGroup(
  [program = "", ...parameters]: readonly string[],
  { cwd, env, input }: { cwd: string; env: NodeJS.ProcessEnv; input?: string | undefined },
): ChildProcess {
  const stdio: StdioOptions = [input === undefined ? "ignore" : "pipe", "pipe", "pipe"];
  const child = spawn(program, parameters, { cwd, env, stdio, detached: HAS_GROUPS, windowsHide: true });
  // A program need not read its input.
  child.stdin?.on("error", () => undefined).end(input);
  return child;
}

export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    // The group has ended, or the platform has none.
    child.kill(signal);
  }
}

/** It closes the pipes too: a process that left the group may still hold them, and `close` would never come. */
export function killGroup(child: ChildProcess): void {
  signalGroup(child, "SIGKILL");
  for (const stream of child.stdio) stream?.destroy();
}

/**
 * Ends the group when its leader exits, or when this process does, even by `SIGKILL`. Otherwise it would go on
 * with no time-out, beside the second one that a person starts by settling its write with `retry`.
 */
export function tieGroup(child: ChildProcess): void {
  child.on("exit", () => signalGroup(child, "SIGKILL"));
  if (!HAS_GROUPS || child.pid === undefined) return;
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "rumo-watchdog", String(child.pid)], {
    detached: true,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  // An image with no shell has no watchdog, and still has the time-out while this process lives.
  watchdog.on("error", () => undefined);
  child.on("exit", () => watchdog.kill("SIGKILL"));
}
