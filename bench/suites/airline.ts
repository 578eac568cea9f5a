// Replays the writes that models made in tau-bench's airline through the real gateway, under examples/airline/rumo.yaml.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Replayed, recordedWrites, replayThroughGateway } from "../../test/support/airline.js";
import { sharedPath } from "../../test/support/shared-data.js";

function summaryOf(group: readonly Replayed[]): Record<string, number> {
  const count = (holds: (each: Replayed) => boolean): number => group.filter(holds).length;
  return {
    writes: group.length,
    stopped: count(({ sent }) => sent === 0),
    "by a rule that it breaks": count(({ write, notice }) => write.breaks.includes(notice?.constraintId ?? "")),
    "sent once": count(({ sent }) => sent === 1),
    "reads for each": Number((group.reduce((sum, { reads }) => sum + reads, 0) / group.length).toFixed(1)),
  };
}

const file = sharedPath("data/agent-calls/airline.jsonl");
if (file !== undefined) {
  const folder = mkdtempSync(join(tmpdir(), "rumo-bench-"));
  const all = await replayThroughGateway(recordedWrites(file), join(folder, "rumo.db")).finally(() =>
    rmSync(folder, { recursive: true, force: true }),
  );
  const isBreach = ({ write }: Replayed): boolean => write.breaks.length > 0;
  console.table({
    "breaks a rule": summaryOf(all.filter(isBreach)),
    "breaks none": summaryOf(all.filter((each) => !isBreach(each))),
  });
  if (all.some((each) => each.sent !== (isBreach(each) ? 0 : 1))) process.exitCode = 1;
}
