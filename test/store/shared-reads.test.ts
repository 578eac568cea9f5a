import { expect, it, onTestFinished } from "vitest";
import { MIGRATIONS } from "../../src/store/migrations/list.js";
import { openPostgres } from "../../src/store/postgres/open.js";
import type { Driver } from "../../src/store/sql/driver.js";
import { first, run, type Work } from "../../src/store/sql/work.js";
import { describePostgres } from "./databases.js";

function* value(sql: string): Work<unknown> {
  return (yield* first<{ value: unknown }>(`SELECT ${sql} AS value`))?.value;
}

describePostgres("reads that are asked together", (newDatabase) => {
  async function connect(): Promise<Driver> {
    const driver = await openPostgres(await newDatabase(), { mustExist: false, leaseMs: 30_000 }, MIGRATIONS);
    onTestFinished(() => driver.close());
    return driver;
  }

  it("share a transaction, and each sees what was committed before it was asked", async () => {
    const driver = await connect();
    const begun = await Promise.all([1, 2, 3].map((n) => driver.read(() => value(`now()::text || left('', ${n})`))));
    expect(new Set(begun).size).toBe(1);

    const count = "(SELECT COUNT(*) FROM migrations WHERE name = 'later')";
    const slow = driver.read(() => value("pg_sleep(0.2)::text"));
    const work = () => run("INSERT INTO migrations (name, applied_at) VALUES (?, ?)", "later", 0);
    await driver.write({ work, durable: false });
    expect(await driver.read(() => value(count))).toBe(1);
    await slow;
  });

  it("fail alone, whether in the database or in their own code", async () => {
    const driver = await connect();
    function* broken(): Work<void> {
      yield* value("1");
      throw new Error("planted");
    }
    const works = [() => value("1"), () => value("1 / 0"), broken, () => value("2")];
    expect(await Promise.allSettled(works.map((work) => driver.read<unknown>(work)))).toMatchObject([
      { value: 1 },
      { reason: { message: expect.stringContaining("division by zero") } },
      { reason: { message: expect.stringContaining("planted") } },
      { value: 2 },
    ]);
  });

  it("are answered if the store is closed just after they were asked", async () => {
    const driver = await openPostgres(await newDatabase(), { mustExist: false, leaseMs: 30_000 }, MIGRATIONS);
    const reading = driver.read(() => value("1"));
    await driver.close();
    expect(await reading).toBe(1);
    await expect(driver.read(() => value("1"))).rejects.toMatchObject({ kind: "unavailable" });
  });
});
