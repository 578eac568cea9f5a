import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { refusalOfTenant } from "../../handlers/environment.js";
import { RumoError } from "../../model/diagnostic.js";
import type { StoredGrant } from "../../model/grant.js";
import type { Principal } from "../../model/principal.js";
import { hasEnded, type Run } from "../../model/run.js";
import type { Action } from "../../runtime/actions/action.js";
import { isLong } from "../../runtime/items/slices.js";
import { checkAction, type NewRun, resumeRun, startRun } from "../../runtime/machine.js";
import { type Authority, principalsOf } from "../../runtime/reconcile.js";
import { Session } from "../../runtime/session.js";
import type { RunState } from "../../runtime/state/run-state.js";
import { isToolCall } from "../../runtime/state/run-state.js";
import { type LoadedRun, loadRun, showRun } from "../../store/load-run.js";
import { type LongRuns, longRunsOf } from "../../store/long-runs.js";
import { showState } from "../../store/show-state.js";
import type { RunKey, Store } from "../../store/store.js";
import { type CompiledCatalog, inPlaceOf } from "../compiled-catalog.js";
import { barredByDoubts, grantsFor, type RolesNow } from "../grants.js";
import { requestDigest } from "../request-digest.js";
import { type GovernedTools, recordedCatalog, toolNotGoverned } from "../tool-calls.js";
import { canCarryOn, isLeftToAnother, refuseWrongCatalog } from "../wrong-catalog.js";
import { isSuspect, loadToDrive, reasonToHalt, Trials } from "./crash-loops.js";
import type { Driver } from "./driver.js";
import { Fleet } from "./fleet.js";
import { HandOver } from "./hand-over.js";
import type { Host } from "./host.js";
import { post, readMail } from "./mail.js";
import { Sleepers } from "./sleepers.js";

/** How often a run that another process drives is looked at. */
const WATCH_MS = 50;
/** How long an approval waits for another process to finish recording one. */
const OWNER_PATIENCE_MS = 10_000;

export type Until = "settled" | "idle" | "stored";

/** Follows a run that this process has just taken. */
type Carry = () => Promise<Run>;

interface Taken {
  driver: Driver;
  refusal: RumoError | undefined;
}

export interface Drive {
  until: Until;
  autoApprover?: Principal | undefined;
  /** Record the request and give the run up, having called nothing: another process will carry it on. */
  handOff?: boolean;
  /** For a run with a start key: what the caller asked, if that is not its inputs. */
  asked?: unknown;
  /** Called before this process takes a stored run. If it throws, nothing has changed. */
  vet?(state: RunState, compiled: CompiledCatalog): void;
}

export interface EngineOptions extends Omit<Host, "queue"> {
  tools: GovernedTools;
  /** Says what roles someone holds now, or nothing if their authority is gone. */
  currentRoles?: RolesNow | undefined;
  /** Hears of a run that stopped with an error while nobody was waiting for it. */
  onError(error: unknown, run: RunKey): void;
}

/** Runs the state machine in this process. */
export class LocalEngine {
  private readonly options: EngineOptions;
  private readonly store: Store;
  private readonly fleet: Fleet;
  private readonly sleepers: Sleepers;
  private readonly longRuns: LongRuns;
  private readonly trials = new Trials();
  private readonly closer = new AbortController();
  /** Aborted when the close begins. That waits for the writes in flight. */
  readonly closing: AbortSignal = this.closer.signal;
  private readonly background = new Set<Promise<unknown>>();

  constructor(options: EngineOptions) {
    this.options = options;
    this.store = options.memory.store;
    this.fleet = new Fleet(options);
    this.sleepers = new Sleepers(this.store);
    this.longRuns = longRunsOf(this.store);
    this.longRuns.driverOf = (key) => this.fleet.driverOf(key);
    // Every wait for another process listens for the close.
    setMaxListeners(0, this.closing);
  }

  /** Rejects with `DuplicateRun`, having called nothing, if another run has its key or its place. */
  async start(run: NewRun, compiled: CompiledCatalog, key: string | undefined, drive: Drive): Promise<Run> {
    const { tenant, user } = run.principal;
    const [tenantSecret, writeMark, grants] = await Promise.all([
      this.store.tenantSecret(tenant),
      this.store.writeMark(tenant),
      grantsFor(this.store, tenant, run.queued ? undefined : run.grantee, this.options.currentRoles),
    ]);
    this.refuseIfClosed();
    if (grants.length > 0) this.options.tools.expectApproval(run.runId);
    const session = startRun(
      run,
      compiled,
      { random: Math.random, autoApprover: drive.autoApprover, writeMark, grants },
      Date.now(),
    );
    const lease = { tenant, runId: run.runId, epoch: 1 };
    const digest = key === undefined ? undefined : requestDigest(tenantSecret, key, drive.asked ?? run.inputs);
    const { goalId, secret, priority, filing } = run;
    const create = { user, goalId, secret, key, requestDigest: digest, priority, filing };
    const options = {
      storeFirst: key !== undefined || filing?.place !== undefined,
      parkEagerly: drive.until === "idle",
    };
    const place = { lease, head: { position: 0, hash: "" }, create, tenantSecret };
    const driver = this.fleet.launch(session, compiled, place, options);
    if (!run.queued) return this.follow(driver, drive);
    await driver.done;
    return showState(session.state, session.vault);
  }

  /** Carries a stored run on, after doing `action` to it if one is given. */
  async resume(key: RunKey, action: Action | undefined, drive: Drive): Promise<Run> {
    const confirming = action?.type === "approve" || action?.type === "reject";
    let givesUpAt: number | undefined;
    for (;;) {
      this.refuseIfClosed();
      const driver = this.fleet.driverOf(key);
      if (driver?.isDriving && action !== undefined && !confirming) {
        driver.act(action);
        return this.follow(driver, drive);
      }
      const loaded = await (action === undefined ? loadToDrive : loadRun)(this.store, key);
      givesUpAt ??= performance.now() + OWNER_PATIENCE_MS;
      const { status } = loaded.state;
      const nothingToDo = action === undefined ? hasEnded(status) : action.type === "cancel" && status === "CANCELLED";
      if (nothingToDo) return showState(loaded.state, loaded.vault);

      const working = loaded.stored.owned && status === "RUNNING";
      if (working && action === undefined) throw ownedError(key);
      const carry =
        working && action !== undefined
          ? await this.handOver(key, loaded, action, drive)
          : await this.vetAndTake(key, loaded, action, drive);
      if (carry !== undefined) return carry();
      if (performance.now() > givesUpAt) throw ownedError(key);
      await sleep(5 + Math.random() * 20);
    }
  }

  /** Carries on a run that the caller has loaded and found due. Nothing if it has been taken or has moved since. */
  async carryOn(key: RunKey, loaded: LoadedRun, drive: Drive): Promise<Run | undefined> {
    this.refuseIfClosed();
    return (await this.vetAndTake(key, loaded, undefined, drive))?.();
  }

  /** Waits with a run that is under way, and carries it on whenever no live process does. */
  async join(key: RunKey, run: Run, drive: Drive): Promise<Run> {
    if (drive.until === "settled") return this.sleepThrough(key, run, drive);
    const carried = await this.takeIfFree(key, drive);
    return typeof carried === "string" ? run : carried();
  }

  /** The runs that are due, but for those whose goal or tenant this process lacks. */
  due(limit: number): Promise<readonly RunKey[]> {
    return this.store.due(limit, {
      hasGoal: (goalId) => this.options.catalogs.inForce.catalog.goals.has(goalId),
      hasTenant: (tenant) => refusalOfTenant(this.options.catalogs.inForce.catalog, tenant) === undefined,
    });
  }

  /** Resumes, in the background, the runs that are due and that no live process drives. Returns how many. */
  async recover(limit: number): Promise<number> {
    let count = 0;
    for (const key of await this.due(limit)) {
      try {
        const stored = await this.store.record(key);
        const resuming = this.resume(key, undefined, { until: "stored" });
        // A suspect may have to wait for its trial.
        if (stored !== undefined && isSuspect(stored)) this.inBackground(key, resuming);
        else await resuming;
        count++;
      } catch (error) {
        if (!isLeftToAnother(error)) this.options.onError(error, key);
      }
    }
    return count;
  }

  /** Resolves once this process has let go of the run: it has ended, waits or sleeps. Its session, if given, is all on disk. */
  async released(key: RunKey): Promise<Session | undefined> {
    const driver = this.fleet.driverOf(key);
    return driver?.done.then(
      () => driver.session,
      () => undefined,
    );
  }

  drives(key: RunKey): boolean {
    return this.fleet.driverOf(key) !== undefined;
  }

  /** Puts a new catalog in force for the runs under way. */
  useCatalog(compiled: CompiledCatalog): void {
    for (const driver of this.fleet.drivers()) driver.useCatalog(compiled);
  }

  async close(): Promise<void> {
    this.closer.abort();
    await Promise.all([this.sleepers.close(), this.fleet.close()]);
    await Promise.allSettled(this.background);
  }

  /** Nothing for the call of a tool that this process does not govern. */
  private catalogFor(loaded: LoadedRun, action?: Action): CompiledCatalog | Promise<CompiledCatalog | undefined> {
    return isToolCall(loaded.state) ? this.options.tools.catalogFor(loaded, action) : this.options.catalogs.inForce;
  }

  private async vetAndTake(
    key: RunKey,
    loaded: LoadedRun,
    action: Action | undefined,
    drive: Drive,
  ): Promise<Carry | undefined> {
    const { state } = loaded;
    const compiled = await this.catalogFor(loaded, action);
    if (compiled === undefined) {
      if (action === undefined) throw toolNotGoverned(state);
      // The decision is recorded here. A process that has the tool judges the call afresh, and carries it out.
      return this.take(key, loaded, await recordedCatalog(this.store, loaded), action, { ...drive, handOff: true });
    }
    refuseWrongCatalog(state, compiled.catalog, action);
    drive.vet?.(state, compiled);
    return this.take(key, loaded, compiled, action, drive);
  }

  /** A suspect first waits for its trial. A person's action never does. */
  private async take(
    key: RunKey,
    loaded: LoadedRun,
    chosen: CompiledCatalog,
    action: Action | undefined,
    drive: Drive,
  ): Promise<Carry | undefined> {
    const endTrial = action === undefined && isSuspect(loaded.stored) ? await this.trials.begin() : undefined;
    let taken: Taken | "spoilt" | undefined;
    try {
      if (endTrial !== undefined) this.refuseIfClosed();
      const attempt = (run: LoadedRun, suspended: boolean): Promise<typeof taken> =>
        this.longRuns.lend(key, run, () => this.tryAndClaim(key, run, chosen, action, drive, suspended));
      // A long list always has work left, and is too large to be tried twice.
      taken = await attempt(loaded, drive.handOff === true && isLong(loaded.state));
      if (taken === "spoilt") {
        const again = await loadRun(this.store, key);
        taken = again.stored.owned ? undefined : await attempt(again, true);
      }
    } finally {
      if (typeof taken === "object") void taken.driver.acquitted().then(endTrial);
      else endTrial?.();
    }
    if (typeof taken !== "object") return undefined;
    const { driver, refusal } = taken;
    return async () => {
      const run = await this.follow(driver, drive);
      if (refusal !== undefined) throw refusal;
      return run;
    };
  }

  /**
   * The machine is pure, so the action is tried on a copy of the run first: a refusal changes nothing, and
   * the claim succeeds only if the run is still where the copy was. Returns nothing if it was not.
   */
  private async tryAndClaim(
    key: RunKey,
    loaded: LoadedRun,
    chosen: CompiledCatalog,
    action: Action | undefined,
    drive: Drive,
    suspended: boolean,
  ): Promise<Taken | "spoilt" | undefined> {
    const [mail, authority, tenantSecret, writeMark, grants] = await Promise.all([
      readMail(this.store, key),
      this.authorityOf(loaded),
      this.store.tenantSecret(key.tenant),
      this.store.writeMark(key.tenant),
      grantsFor(this.store, key.tenant, loaded.state.created.grantee, this.options.currentRoles).then((found) =>
        barredByDoubts(this.store, key, found),
      ),
    ]);
    // Vetting a long list and trying the action each look at all of its steps.
    if (isLong(loaded.state)) await sleep(1);
    // The catalog may have been reloaded meanwhile.
    const compiled = inPlaceOf(chosen, this.options.catalogs.inForceIfAny ?? chosen);
    if (compiled === undefined || !canCarryOn(loaded.state, compiled.catalog, action)) return undefined;
    const session = this.sessionFor(loaded, compiled, drive, grants);
    session.suspended = suspended;
    session.options.writeMark = writeMark;
    const refused = new Map<Action, RumoError>();
    const posted = mail.map((letter) => letter.action);
    const halt = action === undefined && loaded.state.status === "RUNNING" ? reasonToHalt(loaded.stored) : undefined;
    const refusal = resumeRun(session, { action, posted, refused, authority, halt }, Date.now());
    // An action that leaves no work, like the first of two approvals, is finished here. Any other starts nothing.
    if (drive.handOff && !suspended && (session.state.status === "RUNNING" || session.takeCommands().length > 0))
      return "spoilt";
    const { head } = loaded.stored;
    const claim = await this.store.claim(key, head.position);
    if (claim.outcome !== "claimed") return undefined;

    const answers = mail.map((letter) => ({ id: letter.id, refusal: refused.get(letter.action)?.code }));
    // A suspect that only polls would otherwise be on trial, and keep the others waiting, until its polling ends.
    const options = { storeFirst: false, parkEagerly: drive.until === "idle" || isSuspect(loaded.stored), answers };
    const place = { lease: claim.lease, head, tenantSecret, hasDeaths: loaded.stored.deaths > 0 };
    const driver = this.fleet.launch(session, compiled, place, options);
    return { driver, refusal };
  }

  private sessionFor(
    { state, vault }: LoadedRun,
    compiled: CompiledCatalog,
    { autoApprover }: Drive,
    grants?: readonly StoredGrant[],
  ): Session {
    if (vault === undefined)
      throw new RumoError("conflict", "RUN_ENDED", `Run ${state.runId} has ended, and its values are erased.`);
    return new Session(state, vault, compiled, { random: Math.random, autoApprover, grants });
  }

  private async authorityOf({ state }: LoadedRun): Promise<Authority | undefined> {
    const { currentRoles } = this.options;
    if (currentRoles === undefined) return undefined;
    const people = principalsOf(state);
    const roles = await Promise.all(people.map(currentRoles));
    const byPerson = new Map(people.map((person, index) => [person, roles[index]]));
    // Whoever is acting right now has just proved who they are.
    return (person) => (byPerson.has(person) ? byPerson.get(person) : person.roles);
  }

  /** Leaves an action for the process that drives the run. Returns nothing if the run has ended or come to a wait. */
  private async handOver(key: RunKey, loaded: LoadedRun, action: Action, drive: Drive): Promise<Carry | undefined> {
    const compiled = isToolCall(loaded.state)
      ? await recordedCatalog(this.store, loaded)
      : this.options.catalogs.inForce;
    const restsOnCatalog = action.type !== "cancel" && action.type !== "signal";
    if (restsOnCatalog) refuseWrongCatalog(loaded.state, compiled.catalog, action);
    const isChecked = await this.longRuns.lend(key, loaded, async () => {
      checkAction(this.sessionFor(loaded, compiled, drive), action, Date.now());
      return true;
    });
    const id = isChecked ? await post(this.store, key, action) : undefined;
    if (id === undefined) return undefined;
    // No owner refuses a cancel that has no condition, so there is no answer to wait for.
    const isSure = action.type === "cancel" && action.appliedWrites === undefined;
    if (drive.until === "stored" && isSure) return () => showRun(this.store, key);
    return async () => {
      const request = new HandOver(this.store, key, id);
      const run = await this.watch(key, request, drive);
      const refusal = await request.refusal(action);
      if (refusal !== undefined) throw refusal;
      return run;
    };
  }

  private async watch(key: RunKey, request: HandOver, drive: Drive): Promise<Run> {
    const toRest = drive.until !== "stored";
    while (!this.closing.aborted) {
      await this.pause(WATCH_MS);
      if (await request.isOver(toRest)) break;
      const carried = toRest ? await this.takeIfFree(key, drive) : "busy";
      if (carried === "foreign") break;
      if (carried !== "busy") return carried();
    }
    return showRun(this.store, key);
  }

  /** `foreign`: it is free, but for a process that has its goal or its tool. */
  private async takeIfFree(key: RunKey, drive: Drive): Promise<Carry | "busy" | "foreign"> {
    if (this.closing.aborted) return "busy";
    if ((await this.store.record(key))?.owned) return "busy";
    const loaded = await loadToDrive(this.store, key);
    if (loaded.stored.owned || hasEnded(loaded.state.status)) return "busy";
    const compiled = await this.catalogFor(loaded);
    if (compiled === undefined || !canCarryOn(loaded.state, compiled.catalog)) return "foreign";
    return (await this.take(key, loaded, compiled, undefined, drive)) ?? "busy";
  }

  private async follow(driver: Driver, drive: Drive): Promise<Run> {
    const { state, vault } = driver.session;
    if (drive.until === "stored" && !drive.handOff) {
      await driver.saved();
      // An ending that is not on disk may yet give way to a cancel.
      if (hasEnded(state.status)) await driver.saved();
      this.followInBackground(driver, drive);
      return showState(state, vault);
    }
    await driver.done;
    return this.afterRelease(driver.lease, await showState(state, vault), drive);
  }

  private async afterRelease(key: RunKey, run: Run, drive: Drive): Promise<Run> {
    if (run.status === "PAUSED" && !drive.handOff) return this.carryOnIfUnpaused(key, run, drive);
    return drive.until === "settled" && run.status === "RUNNING" ? this.sleepThrough(key, run, drive) : run;
  }

  /** A paused run is due again once a pause has been lifted, perhaps before it had come to rest. */
  async carryOnIfUnpaused(key: RunKey, run: Run, drive: Drive): Promise<Run> {
    if (this.closing.aborted || (await this.store.record(key))?.wakeAt === undefined) return run;
    const carried = await this.takeIfFree(key, drive);
    return typeof carried === "string" ? showRun(this.store, key) : carried();
  }

  private followInBackground(driver: Driver, drive: Drive): void {
    const following = driver.done.then(async () => {
      const { state, vault } = driver.session;
      if (state.status !== "RUNNING" && state.status !== "PAUSED") return undefined;
      return this.afterRelease(driver.lease, await showState(state, vault), { ...drive, until: "settled" });
    });
    this.inBackground(driver.lease, following);
  }

  private inBackground(key: RunKey, work: Promise<unknown>): void {
    const following = work
      .catch((error: unknown) => isLeftToAnother(error) || this.options.onError(error, key))
      .finally(() => this.background.delete(following));
    this.background.add(following);
  }

  /** A sleeping run has no owner, so any process may move it on. This one does so when it is due, if none has. */
  private async sleepThrough(key: RunKey, asleep: Run, drive: Drive): Promise<Run> {
    let run = asleep;
    while (run.status === "RUNNING" && !this.closing.aborted) {
      await this.sleepers.until(run);
      const summary = await this.store.summary(key);
      if (summary?.status !== "RUNNING") return showRun(this.store, key);

      const carried = await this.takeIfFree(key, { ...drive, until: "idle" });
      if (carried === "foreign") return showRun(this.store, key);
      if (carried === "busy") await this.pause(WATCH_MS);
      run = await (carried === "busy" ? showRun(this.store, key) : carried());
    }
    return run;
  }

  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.closing }).catch(() => undefined);
  }

  private refuseIfClosed(): void {
    if (this.closing.aborted) throw new RumoError("unavailable", "CLOSED", "Rumo has been closed.");
  }
}

function ownedError({ runId }: RunKey): RumoError {
  return new RumoError(
    "conflict",
    "RUN_OWNED",
    `Run ${runId} is being driven by a process that is alive and holds its lease.`,
  );
}
