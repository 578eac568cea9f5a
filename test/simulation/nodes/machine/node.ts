import { RumoError } from "../../../../src/model/diagnostic.js";
import type { RunEvent } from "../../../../src/model/events.js";
import type { Rumo } from "../../../../src/rumo.js";
import { GRACE_MS } from "../../../../src/store/lapses.js";
import { ensure } from "../../violation.js";
import type { Stage } from "../stage.js";
import type { Edition } from "../world/blueprint.js";
import { rulesFor } from "../world/rulebook.js";
import type { Database } from "./database.js";
import { putInForce, rumoOn } from "./program.js";
import type { Process } from "./virtual-time.js";

/** An event is heard of once it is on disk, which is at most this long after it was decided. */
const COMMIT_MS = 5;

/** `unknown`: the node died before it answered. */
export type Answer<Value> = { is: "accepted"; value: Value } | { is: "refused"; code: string } | { is: "unknown" };

interface Life extends Process {
  rumo?: Rumo;
  stopping: boolean;
  /** For each request that is still unanswered, the way to tell its sender of a crash. */
  unanswered: Set<() => void>;
}

/** A machine that runs Rumo as a program would: the real library, engine and store, on the shared database. */
export class Node {
  clockErrorMs = 0;
  /** The catalog that it would start with. */
  private deployed: Edition;
  private readonly loaded: { edition: Edition; at: number }[] = [];
  private life: Life | undefined;

  constructor(
    readonly name: string,
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly hear: (event: RunEvent, runId: string, node: Node) => void,
  ) {
    this.deployed = stage.blueprint.first;
  }

  get isUp(): boolean {
    return this.life?.rumo !== undefined && !this.life.stopping;
  }

  /** The catalogs under which it may have decided what is being heard of now: two, just after a reload. */
  get editions(): Edition[] {
    return this.editionsWithin(COMMIT_MS);
  }

  /** The catalogs under which it may have judged a run that it has just taken: the claim may wait out a grace. */
  get editionsAtClaim(): Edition[] {
    return this.editionsWithin(GRACE_MS + 2 * COMMIT_MS);
  }

  boot(): void {
    if (this.life !== undefined) return;
    const life: Life = { alive: true, machine: this, stopping: false, unanswered: new Set() };
    this.life = life;
    const open = async (): Promise<void> => {
      this.loaded.length = 0;
      const onError = (error: unknown): void => this.noteError(error);
      const rumo = await rumoOn(this.database.openStore(), { onError });
      rumo.subscribe((event, { runId }) => this.hear(event, runId, this));
      await this.load(rumo);
      life.rumo = rumo;
      this.stage.note("boot", this.name);
    };
    this.stage.time.after(0, open, life);
  }

  crash(): void {
    const { life } = this;
    if (life === undefined) return;
    life.alive = false;
    this.life = undefined;
    for (const tell of life.unanswered) tell();
  }

  /** An orderly stop, and a new start. */
  restart(): void {
    const { life } = this;
    if (life === undefined || !this.isUp) return;
    this.call(
      (rumo) => rumo.close(),
      () => {
        if (this.life !== life) return;
        this.crash();
        this.boot();
      },
    );
    life.stopping = true;
  }

  /** A node that is down finds the new catalog when it starts. */
  deploy(edition: Edition, how: "reload" | "restart"): void {
    if (edition === this.deployed) return;
    this.deployed = edition;
    const { life } = this;
    if (life === undefined || life.stopping) return;
    this.stage.note(`deployed by ${how}`, [this.name, edition.name]);
    if (how === "restart" && this.isUp) {
      this.restart();
      return;
    }
    const reload = async (): Promise<void> => {
      if (life.rumo !== undefined) await this.load(life.rumo);
    };
    this.stage.time.after(0, reload, life);
  }

  /** The answer is heard as a task of the outside world's. */
  call<Value>(operation: (rumo: Rumo) => Promise<Value>, hear?: (answer: Answer<Value>) => void): void {
    const { life } = this;
    const { time } = this.stage;
    const rumo = life?.rumo;
    const answer = (given: Answer<Value>): void => {
      life?.unanswered.delete(died);
      time.after(0, () => hear?.(given));
    };
    const died = (): void => answer({ is: "unknown" });
    if (life === undefined || rumo === undefined || life.stopping) {
      answer({ is: "refused", code: "DOWN" });
      return;
    }
    life.unanswered.add(died);
    const refused = (error: unknown): void => {
      this.noteError(error);
      answer({ is: "refused", code: error instanceof RumoError ? error.code : "" });
    };
    time.after(0, () => void operation(rumo).then((value) => answer({ is: "accepted", value }), refused), life);
  }

  private editionsWithin(ms: number): Edition[] {
    const since = this.stage.time.now - ms;
    return this.loaded.filter((_, index) => (this.loaded[index + 1]?.at ?? since) >= since).map((each) => each.edition);
  }

  private async load(rumo: Rumo): Promise<void> {
    const { blueprint, time } = this.stage;
    this.loaded.push({ edition: this.deployed, at: time.now });
    await putInForce(rumo, await rulesFor(blueprint, this.deployed));
  }

  /** Rumo would swallow what was thrown here, so a violation is left to a task of its own. */
  private noteError(error: unknown): void {
    if (error instanceof RumoError && (error.kind !== "invalid" || error.code === "UNKNOWN_GOAL")) {
      this.stage.note(`refused ${error.code}`, this.name);
      return;
    }
    const thrown = error instanceof Error ? error.stack : error;
    this.stage.time.after(0, () => ensure(false, "machine", `node ${this.name} threw ${thrown}`));
  }
}
