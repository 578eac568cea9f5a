const MENDS: Readonly<Record<string, string>> = {
  "single-agent-only": "Set agents to 1.",
  "timeout-out-of-bounds": "Set timeoutMs from 5000 to 180000. Readiness alone allows up to 300000.",
  "cwd-missing": "Name the worker's folder in cwd.",
  "budget-missing": "Give a budget above 0, such as { maxTokens: 50000 }.",
  "rollback-missing": "Say in rollback how the slice is undone.",
  "files-missing": "List in files what the worker must touch.",
  "reload-not-confirmed": "Set reloadConfirmed to true, once the worker has the current code and settings.",
  "goal-missing": "Say in goal what the slice is.",
  "model-invalid": "Give model as provider/model.",
  "validation-missing": "Give in validation the command that checks the work.",
  "abort-missing": "Name in abort the signal that stops the worker.",
  "log-path-missing": "Name the worker's log in logPath.",
  "file-outside-cwd": "Declare only files inside cwd, and no link that may lead out of it.",
  "file-protected": "Declare no catalog, policy, handler or store, and nothing in .git or node_modules.",
  "run-id-missing": "Give a runId.",
  "state-invalid": "Set state to planned, running, completed, failed, timed-out or aborted.",
};

/** What to do about a blocker of a worker's spec. */
export function mendFor(blocker: string): string {
  return MENDS[blocker] ?? "";
}
