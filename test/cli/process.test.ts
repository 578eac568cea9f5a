import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import type { Run } from "../../src/model/run.js";
import { startCli } from "../support/cli.js";
import { createProject, errorOf, type Project } from "./fixtures.js";

it("prints one document and exits, whatever a handler prints, returns or leaves running", async () => {
  const result = await createProject().rumo("run", "noisy", "--json");
  expect(result.status).toBe(0);
  expect(result.json<Run>().outputs).toEqual({
    noisyDone: { big: "12345678901234567890", when: "1970-01-01T00:00:00.000Z" },
  });
  expect(result.stderr).toBe("noise\nmore noise\n");
});

it("does not report success when a handler ends the process", async () => {
  const result = await createProject().rumo("run", "quit", "--json");
  expect(result.status).toBe(1);
  expect(errorOf(result).code).toBe("EXITED_EARLY");
});

it("delivers a large result whole", async () => {
  const result = await createProject().rumo("run", "large", "--json");
  expect(result.json<Run>().outputs.largeDone).toHaveLength(3_000_000);
});

it("is quiet when its reader goes away", async () => {
  const { child, result } = startCli(["run", "large", "--json"], { cwd: createProject().folder });
  child.stdout?.once("data", () => child.stdout?.destroy());
  expect(await result).toMatchObject({ status: 0, stderr: "" });
});

it("leaves a run resumable on Ctrl-C, and says how", async () => {
  const project = createProject();
  const { child, result } = startCli(["run", "slowRead"], { cwd: project.folder });
  await project.called("slowRead");
  child.kill("SIGINT");
  const stopped = await result;
  expect(stopped.status).toBe(130);

  writeFileSync(join(project.folder, "go"), "");
  const resumed = await project.rumo("resume", /rumo resume (\S+)/.exec(stopped.stderr)?.[1] ?? "", "--json");
  expect(resumed.json<Run>().status).toBe("COMPLETED");
});

async function terminateDuringWrite(project: Project): Promise<ReturnType<typeof startCli>> {
  const started = startCli(["run", "slowWrite", "--yes", "--json"], { cwd: project.folder });
  await project.called("slowWrite");
  started.child.kill("SIGTERM");
  await once(started.child.stderr ?? started.child, "data");
  return started;
}

it("lets a write in flight end on SIGTERM", async () => {
  const project = createProject();
  const { result } = await terminateDuringWrite(project);
  writeFileSync(join(project.folder, "go"), "");
  const ended = await result;
  expect(ended.status).toBe(0);
  expect(ended.json<Run>()).toMatchObject({ status: "COMPLETED", writes: [{ outcome: "applied" }] });
});

it("exits at once on a second SIGTERM, and the write is not sent again", async () => {
  const project = createProject();
  const { child, result } = await terminateDuringWrite(project);
  child.kill("SIGTERM");
  const stopped = await result;
  expect(stopped.status).toBe(143);
  expect(errorOf(stopped).code).toBe("INTERRUPTED");

  const resumed = await project.rumo("resume", stopped.json<{ runId: string }>().runId, "--json");
  expect(resumed.json<Run>().status).toBe("REQUIRES_REVIEW");
  expect(project.calls()).toEqual(["slowWrite"]);
});

it("calls a handler that is written in TypeScript", async () => {
  const project = createProject();
  const capabilities = [{ id: "double", effect: "read", provides: ["twice"], run: { module: "./h.ts#double" } }];
  const catalog = { capabilities, goals: [{ id: "main", achieve: ["twice"] }] };
  writeFileSync(join(project.folder, "h.ts"), "export const double = (): number => 2 * 21;");
  writeFileSync(join(project.folder, "typed.json"), JSON.stringify(catalog));
  const result = await project.rumo("run", "main", "-f", "typed.json", "--json");
  expect(result.json<Run>().outputs).toEqual({ twice: 42 });
});
