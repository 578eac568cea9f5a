import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { type ApiError, createClient, type RumoClient } from "../../src/client/index.js";
import type { Run } from "../../src/index.js";
import { runCli, startCli, tempProject } from "../support/cli.js";
import { type Loopback, startLoopback } from "../support/loopback.js";
import { findPostgres, freePort, startPostgres, startTemporal, type TestServer } from "../support/servers.js";
import { findProgram, needed, temporalAddress } from "../support/services.js";
import { eventually } from "./harness.js";

const RUNS = 500;
const LIMIT_MS = 20 * 60_000;
const CALLERS = 8;
const ENV = { RUMO_LEASE_MS: "15000" };

// It restarts its servers, so it starts its own. It takes minutes, so it runs only where Temporal's tests do.
const temporalProgram =
  temporalAddress() && needed("restart", findProgram("temporal"), "`temporal` is not on the PATH");
const postgresPrograms = temporalProgram && needed("restart", findPostgres(), "initdb is not installed");

/** Two writes that are not idempotent and have no check, so only the journal can keep them from being repeated. */
function catalogFor(url: string): object {
  const post = (path: string): object => ({ http: { method: "POST", url: `${url}/${path}` } });
  const patient = { timeoutMs: 300_000, retry: { attempts: 10 } };
  return {
    capabilities: [
      { id: "look", requires: ["id"], provides: ["seen"], ...patient, run: { http: { url: `${url}/look` } } },
      { id: "charge", requires: ["id", "seen"], provides: ["paid"], ...patient, run: post("charge") },
      { id: "ship", requires: ["id", "paid"], provides: ["sent"], ...patient, run: post("ship") },
    ],
    goals: [{ id: "order", inputs: ["id"], achieve: ["sent"] }],
    policies: [
      {
        text: `permit (principal, action, resource) when { context.effect == "read" };
          @confirm permit (principal, action, resource) when { context.effect != "read" };`,
      },
    ],
  };
}

/** The business system. It can hold its replies, so that a fault is sure to meet writes in flight. */
class Shop {
  readonly effects: string[] = [];
  private unanswered = 0;
  private gate: Promise<void> | undefined;

  listen(): Promise<Loopback> {
    return startLoopback(async ({ method, path, json }) => {
      if (method === "GET") return { json: { ok: true } };
      this.effects.push(`${path.slice(1)} ${(json as { id: number }).id}`);
      if (this.gate !== undefined) this.unanswered++;
      await this.gate;
      return { json: { ok: true } };
    });
  }

  async withWritesInFlight(cause: () => void, fault: () => Promise<void>): Promise<void> {
    let open = (): void => undefined;
    this.unanswered = 0;
    this.gate = new Promise((resolve) => {
      open = resolve;
    });
    cause();
    await eventually(() => expect(this.unanswered).toBeGreaterThanOrEqual(20), LIMIT_MS);
    await fault();
    this.gate = undefined;
    open();
  }
}

/** As a careful caller would: the same key again, for as long as the service is unavailable. */
async function order(client: RumoClient, id: number): Promise<string> {
  for (;;) {
    try {
      return (await client.run("order", { input: { id }, key: `order-${id}`, yes: true })).runId;
    } catch (error) {
      if ((error as ApiError).status < 500) throw error;
      await sleep(300);
    }
  }
}

async function inParallel<Item, Result>(
  items: readonly Item[],
  job: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const entries = items.entries();
  const caller = async (): Promise<void> => {
    for (const [index, item] of entries) results[index] = await job(item);
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  return results;
}

async function removedAtTheEnd(starting: Promise<TestServer>): Promise<TestServer> {
  const server = await starting;
  onTestFinished(() => server.remove());
  return server;
}

/** Resolves once it has said that it is ready. */
async function startNode(args: readonly string[], cwd: string): Promise<ReturnType<typeof startCli>> {
  const node = startCli(args, { cwd, env: ENV });
  await new Promise((resolve, reject) => {
    node.child.stdout?.once("data", resolve);
    node.result.then(({ stderr }) => reject(new Error(stderr)), reject);
  });
  return node;
}

describe.skipIf(!postgresPrograms)("three workers", () => {
  it(`lose none of ${RUNS} runs and repeat no effect, through kills and restarts`, { timeout: LIMIT_MS }, async () => {
    const postgres = await removedAtTheEnd(startPostgres(postgresPrograms as string));
    const temporal = await removedAtTheEnd(startTemporal(temporalProgram as string));
    const shop = new Shop();
    const service = await shop.listen();
    onTestFinished(() => service.close());
    const cwd = tempProject({ "rumo.json": catalogFor(service.url) });
    const db = ["--db", postgres.address];
    const cluster = [...db, "--temporal", temporal.address, "--log-level", "warn"];
    const { key } = (await runCli(["keys", "create", ...db, "--user", "ana", "--json"], { cwd })).json<{
      key: string;
    }>();
    const port = await freePort();
    const server = await startNode(["serve", ...cluster, "--port", String(port)], cwd);
    const client = createClient({ url: `http://127.0.0.1:${port}`, key });
    const workers = await Promise.all([0, 1, 2].map(() => startNode(["worker", ...cluster], cwd)));

    const orders: Promise<string[]>[] = [];
    let ordered = 0;
    const orderMore = (count: number): Promise<string[]> => {
      const placing = inParallel(
        Array.from({ length: count }, () => ordered++),
        (id) => order(client, id),
      );
      orders.push(placing);
      return placing;
    };
    const midWrite = (fault: () => Promise<void>): Promise<void> => shop.withWritesInFlight(() => orderMore(60), fault);
    const replaceWorker = async (index: number): Promise<void> => {
      await midWrite(async () => void workers[index]?.child.kill("SIGKILL"));
      workers[index] = await startNode(["worker", ...cluster], cwd);
    };

    await replaceWorker(0);
    await midWrite(() => postgres.crash());
    orderMore(30);
    await sleep(2000);
    await postgres.start();
    await replaceWorker(1);
    await midWrite(() => temporal.crash());
    // These are accepted with no Temporal to tell.
    await orderMore(50);
    await temporal.start();
    await replaceWorker(2);
    orderMore(RUNS - ordered);

    const runIds = (await Promise.all(orders)).flat();
    await eventually(
      async () => expect((await client.runs({ status: "RUNNING", limit: 1 })).runs).toEqual([]),
      LIMIT_MS,
    );
    const runs = await inParallel(runIds, (runId) => client.show(runId));
    expect(new Set(runIds).size).toBe(RUNS);
    expect(shop.effects.filter((effect, index) => shop.effects.indexOf(effect) !== index)).toEqual([]);
    for (const [id, run] of runs.entries()) expectTrueToEffects(run, id, new Set(shop.effects));
    const inDoubt = runs.filter(({ status }) => status === "REQUIRES_REVIEW").length;
    console.info(`${RUNS - inDoubt} runs completed, ${inDoubt} await review; ${shop.effects.length} effects.`);
    expect(inDoubt, "the faults met writes in flight").toBeGreaterThan(0);
    expect(inDoubt, "only the runs that met a fault are in doubt").toBeLessThan(RUNS * 0.75);
    expect((await runCli(["audit", "verify", ...db], { cwd })).status).toBe(0);

    for (const node of [server, ...workers]) node.child.kill("SIGTERM");
    const endings = await Promise.all([server, ...workers].map(({ result }) => result));
    expect(endings.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
  });
});

/** What the journal calls applied has happened, and what it does not list has not. */
function expectTrueToEffects(run: Run, id: number, effects: ReadonlySet<string>): void {
  const ending = run.status === "COMPLETED" ? run.status : `${run.status} ${run.error?.code}`;
  expect(["COMPLETED", "REQUIRES_REVIEW WRITE_IN_DOUBT"]).toContain(ending);
  for (const write of ["charge", "ship"]) {
    const outcome = run.writes.find(({ capabilityId }) => capabilityId === write)?.outcome;
    if (run.status === "COMPLETED") expect(outcome).toBe("applied");
    if (outcome !== "inDoubt") expect(effects.has(`${write} ${id}`), `${write} ${id}`).toBe(outcome === "applied");
  }
}
