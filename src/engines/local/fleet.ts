import { UnderWay } from "../../model/under-way.js";
import type { Session } from "../../runtime/session.js";
import { longRunsOf } from "../../store/long-runs.js";
import type { RunKey } from "../../store/store.js";
import type { CompiledCatalog } from "../compiled-catalog.js";
import { CapacityQueue } from "./capacity.js";
import { Driver, type DriverOptions } from "./driver.js";
import type { Host } from "./host.js";
import { type Place, takenOver } from "./recorder.js";

/** Leases are renewed, and cancels from other processes noticed, this often. */
const HEARTBEAT_MS = 100;

/** The runs that this process drives now. */
export class Fleet {
  private readonly host: Host;
  private readonly byRun = new UnderWay<Driver>();
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(host: Omit<Host, "queue">) {
    this.host = { ...host, queue: new CapacityQueue(host.memory.store) };
  }

  drivers(): Driver[] {
    return this.byRun.values();
  }

  driverOf({ tenant, runId }: RunKey): Driver | undefined {
    const driver = this.byRun.get(runId);
    return driver?.lease.tenant === tenant ? driver : undefined;
  }

  launch(session: Session, compiled: CompiledCatalog, place: Place, options: DriverOptions): Driver {
    const driver = new Driver(this.host, session, compiled, place, options);
    const { runId } = place.lease;
    const forget = (): void => {
      if (this.byRun.get(runId) === driver) this.byRun.delete(runId);
      if (this.byRun.size === 0) this.timer?.unref();
    };
    this.byRun.set(runId, driver);
    driver.done.then(() => {
      longRunsOf(this.host.memory.store).keep(session);
      forget();
    }, forget);
    this.timer ??= setTimeout(() => this.beat(), HEARTBEAT_MS);
    this.timer.ref();
    if (this.closed) driver.suspend();
    else driver.start();
    // A reload that came while the run was being planned or claimed found no driver to tell.
    const { inForceIfAny } = this.host.catalogs;
    if (inForceIfAny !== undefined) driver.useCatalog(inForceIfAny);
    return driver;
  }

  async close(): Promise<void> {
    this.closed = true;
    const drivers = this.drivers();
    for (const driver of drivers) driver.suspend();
    await Promise.allSettled(drivers.map((driver) => driver.done));
    clearTimeout(this.timer);
    this.host.queue.close();
  }

  private async beat(): Promise<void> {
    const drivers = this.drivers().filter((driver) => driver.isDriving && driver.isStored);
    try {
      const { lost, withRequests } = await this.host.memory.store.heartbeat(drivers.map((driver) => driver.lease));
      for (const driver of drivers) {
        const { runId } = driver.lease;
        if (!driver.isDriving) continue;
        if (lost.includes(runId)) driver.fail(takenOver(runId));
        else if (withRequests.includes(runId)) driver.takeMail().catch((error: unknown) => driver.fail(error));
      }
    } catch {
      // A missed beat is safe: if the lease lapses and the run is taken, the next append is fenced.
    }
    this.timer = this.byRun.size > 0 ? setTimeout(() => this.beat(), HEARTBEAT_MS) : undefined;
  }
}
