import { expect, it } from "vitest";
import { createSafetySystem } from "../../examples/bulk-release/service.mjs";
import type { Rumo, Run } from "../../src/index.js";
import { approve, open } from "../flow/support.js";
import { runCli, startCli, tempProject } from "../support/cli.js";
import { examplePath, host, on, replyLost, type Service } from "./support.js";

const TECHNICIAN = { user: "tech", roles: ["technician"] };

async function start(count: number, catalog = examplePath("bulk-release")) {
  const system = createSafetySystem(count);
  const service = await host(system);
  const env = { SST_URL: service.url };
  const db = `${tempProject()}/rumo.db`;
  const rumo = await open(catalog, { env, db });
  const asked = await rumo.run("release-all", TECHNICIAN);
  const common = [asked.runId, "-f", catalog, "--db", db, "--json"];

  /** Approves in a real process, and kills it once the service has applied `applied` items of its nth batch. */
  async function killInBatch(nth: number, applied: number): Promise<void> {
    const approver = ["--fingerprint", asked.confirmation?.fingerprint ?? "", "--user", "sam", "--role", "supervisor"];
    const { child, result } = startCli(["approve", ...common, ...approver], { env });
    let seen = 0;
    service.fault = on(/POST \/releases/, (request, pass) => {
      if (++seen !== nth) return pass();
      const { items, keys } = request.json as { items: unknown[]; keys: string[] };
      system.handle({ ...request, json: { items: items.slice(0, applied), keys } });
      child.kill("SIGKILL");
      return "hang";
    });
    expect((await result).signal).toBe("SIGKILL");
    service.fault = undefined;
  }
  const resume = async (): Promise<Run> => (await runCli(["resume", ...common], { env })).json<Run>();
  return { system, service, rumo, asked, killInBatch, resume };
}

function batchesOf(service: Service): { key: unknown; size: number }[] {
  return service.requests
    .filter(({ path }) => path === "/releases")
    .map(({ headers, json }) => ({ key: headers["idempotency-key"], size: (json as { items: [] }).items.length }));
}

async function countConfirmations(rumo: Rumo, { runId }: Run): Promise<number> {
  const { events } = await rumo.events(runId);
  return new Set(events.flatMap((event) => (event.type === "CONFIRMATION_REQUESTED" ? event.gate : []))).size;
}

function permitIds(count: number, eligible: boolean): string[] {
  return Array.from({ length: count }, (_, index) => index)
    .filter((index) => index % 10 < 7 === eligible)
    .map((index) => `WP-${index + 1}`);
}

function expectEachOnce(system: { released: string[]; queued: string[] }, count: number): void {
  expect([...system.released].sort()).toEqual(permitIds(count, true).sort());
  expect([...system.queued].sort()).toEqual(permitIds(count, false).sort());
}

it("releases 700 of 1,000 in 14 batches of 50 and queues 300, on one confirmation", async () => {
  const { system, service, rumo, asked } = await start(1000);
  const listed = (capabilityId: string): unknown =>
    asked.confirmation?.writes
      .filter((write) => write.capabilityId === capabilityId)
      .map(({ input }) => input.permitId);
  expect(listed("permit.release")).toEqual(permitIds(1000, true));
  expect(listed("review.queue")).toEqual(permitIds(1000, false));
  expect(service.writes()).toEqual([]);

  const run = await approve(rumo, asked, "supervisor");
  expect(run).toMatchObject({
    status: "COMPLETED",
    replans: 0,
    totals: { items: 1000, completed: 700, diverted: 300 },
  });
  expect(batchesOf(service).map(({ size }) => size)).toEqual(Array(14).fill(50));
  expectEachOnce(system, 1000);
  expect(await countConfirmations(rumo, run)).toBe(1);
});

it("reaches the same totals after kill -9 in the middle of a batch", async () => {
  const { system, service, rumo, killInBatch, resume } = await start(1000);
  await killInBatch(7, 25);
  expect(system.released.length).toBeLessThan(700);

  const run = await resume();
  expect(run).toMatchObject({ status: "COMPLETED", totals: { items: 1000, completed: 700, diverted: 300 } });
  expectEachOnce(system, 1000);
  // What was in flight is sent again as it was, so the service sees 14 different batches.
  const distinct = new Map(batchesOf(service).map(({ key, size }) => [key, size]));
  expect([...distinct.values()]).toEqual(Array(14).fill(50));
  expect(await countConfirmations(rumo, run)).toBe(1);
});

it("sends no item twice after kill -9 when the service has no idempotency keys", async () => {
  const patch = { patch: "permit.release", idempotent: false, uses: { writes: 2 } };
  const folder = tempProject({ "rumo.json": { include: examplePath("bulk-release"), capabilities: [patch] } });
  const { system, service, rumo, killInBatch, resume } = await start(200, `${folder}/rumo.json`);
  await killInBatch(2, 30);

  const run = await resume();
  expect(run).toMatchObject({ status: "REQUIRES_REVIEW", totals: { completed: 120, review: 20, diverted: 60 } });
  expect(batchesOf(service).map(({ size }) => size)).toEqual([50, 50, 40]);
  const verdict = { decision: "retry", all: true, reason: "Not released", user: "sam", roles: ["supervisor"] } as const;
  expect((await rumo.settle(run.runId, verdict)).status).toBe("COMPLETED");
  expectEachOnce(system, 200);
});

it("tells the approver at the terminal why a permit is not released", async () => {
  const { url } = await host(createSafetySystem(10));
  const args = ["run", "release-all", "--role", "technician", "--db", `${tempProject()}/rumo.db`];
  const { stdout } = await runCli(args, { cwd: examplePath("bulk-release", ""), env: { SST_URL: url } });
  for (const text of ["Release WP-1", "WP-10 is DRAFT, not APPROVED."]) expect(stdout).toContain(text);
});

it("survives a lost reply, and queues a permit that lapses before the approval", async () => {
  const { system, service, rumo, asked } = await start(100);
  system.permits.get("WP-1").trained = false;
  service.fault = on(/POST \/releases/, replyLost, 1);
  const run = await approve(rumo, asked, "supervisor");
  expect(run).toMatchObject({ status: "COMPLETED", totals: { completed: 69, diverted: 31 } });
  expect(system.released).toHaveLength(69);
  expect(system.queued).toContain("WP-1");
});
