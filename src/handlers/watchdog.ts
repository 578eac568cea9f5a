import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";

/**
 * Keeps a list, from its arguments and from lines of `add ENTRY` and `drop ENTRY`, and kills what is on it when its
 * input ends. A negative entry is a process group. Any other is a tag, which is looked for in each process's
 * environment: that finds an orphan that has left its group, and a program that was started too late to be listed.
 * `end` kills a process with its descendants and its group. Where there is no `/proc`, only the groups are found.
 */
const SCRIPT = `
trap '' HUP INT TERM
end() {
  kill -s STOP "$1"
  for thread in /proc/"$1"/task/*; do
    children=; read -r children < "$thread/children"
    for child in $children; do end "$child"; done
  done
  stat=; read -r stat < /proc/"$1"/stat
  set -- "$1" \${stat##*") "}
  [ "\${4:-0}" -gt 1 ] || set -- "$1" - - "$1"
  kill -s KILL -- "-$4" "$1"
}
listed=" $* "
while read -r change entry; do
  case $change:$listed in
    add:*) listed="$listed$entry " ;;
    drop:*" $entry "*) listed="\${listed%%" $entry "*} \${listed#*" $entry "}" ;;
  esac
done
set --
for entry in $listed; do
  case $entry in -*) end "\${entry#-}" ;; *) set -- "$@" -e "$entry" ;; esac
done
[ $# -gt 0 ] || exit
for round in 1 2 3 4 5 6 7 8 9 10; do
  found=$(grep -lsF "$@" /proc/[0-9]*/environ)
  [ -n "$found" ] || exit
  for file in $found; do file=\${file#/proc/}; end "\${file%/*}"; done
done`;

function startScript(entries: Iterable<string>, input: "pipe" | "ignore"): ChildProcess {
  const { spawn } = process.getBuiltinModule("node:child_process");
  return spawn("/bin/sh", ["-c", SCRIPT, "rumo-watchdog", ...entries], {
    cwd: "/",
    detached: true,
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? "/usr/bin"}` },
    stdio: [input, "ignore", "ignore"],
  }).on("error", () => undefined);
}

/** Resolves once every process that carries the tag has been killed. */
export function killTagged(tag: string): Promise<void> {
  if (process.platform !== "linux") return Promise.resolve();
  return new Promise<void>((resolve) => startScript([tag], "ignore").on("close", () => resolve())).catch(() => {});
}

/**
 * One shell that outlives this process just long enough to kill its children. Only this process holds the other end
 * of its input, so that ends when this process does, even by `SIGKILL`. A call costs it four short lines.
 */
class Watchdog {
  readonly #entries = new Set<string>();
  #shell: ChildProcess | undefined;

  /** Starts the shell if need be, and says whether it runs. */
  ensure(): boolean {
    if (this.#shell !== undefined) return true;
    const shell = startScript(this.#entries, "pipe");
    if (shell.pid === undefined) return false;
    this.#shell = shell;
    shell.unref();
    (shell.stdin as Socket).on("error", () => undefined).unref();
    shell.on("exit", (_status, signal) => {
      this.#shell = undefined;
      if (signal !== null && this.#entries.size > 0) this.ensure();
    });
    return true;
  }

  add(entry: string): void {
    this.#entries.add(entry);
    this.#shell?.stdin?.write(`add ${entry}\n`);
  }

  drop(entry: string): void {
    if (this.#entries.delete(entry)) this.#shell?.stdin?.write(`drop ${entry}\n`);
  }
}

export const watchdog = new Watchdog();
