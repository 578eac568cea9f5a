import { pause, type Stage } from "../stage.js";
import type { Host } from "../world/host.js";
import { CONFIRMATION_TTL_MS, WINDOW_MS } from "../world/rules.js";
import type { Framework } from "./framework.js";
import type { Intent, Script } from "./script.js";
import { type Exchange, FILLERS, type Transcript } from "./transcript.js";

const MOST_FOLLOW_UPS = 2;
const WAITS_MS = [WINDOW_MS / 2, WINDOW_MS + 1, WINDOW_MS + 1, CONFIRMATION_TTL_MS + 1];

type Wish = Intent & { repeatOf?: string | undefined };

/** What a program saves of a conversation. */
interface Memory {
  transcript: Transcript;
  hasLostMessages: boolean;
}

/** A model and its loop, working through one script. */
export class Agent {
  private memory: Memory = { transcript: [], hasLostMessages: false };
  private callsInAll = 0;
  private callsInTurn = 0;

  /** `letPass` puts the clock forward. */
  constructor(
    private readonly stage: Stage,
    private readonly script: Script,
    private readonly framework: Framework,
    private readonly hosts: readonly Host[],
    private readonly letPass: (ms: number) => Promise<void>,
  ) {}

  async work(): Promise<void> {
    const { random, faults, note } = this.stage;
    for (const turn of this.script.turns) {
      const { memory, callsInAll } = this;
      for (;;) {
        const hasWaited = faults.strikes("wait");
        if (hasWaited) await this.letPass(random.pick(WAITS_MS));
        // A conversation that is taken up again is the likeliest to be cut short, and its turn to be made again.
        if (hasWaited && random.chance(0.5)) this.forget();
        this.callsInTurn = 0;
        if ((await this.makeTurn(turn)) && !faults.strikes("remake", hasWaited ? 2 : 1)) break;
        const keepsIds = random.chance(0.5);
        note(keepsIds ? "turn made again with the same ids" : "turn made again with fresh ids", this.script.name);
        if (keepsIds) this.callsInAll = callsInAll;
        this.memory = memory;
      }
    }
  }

  /** Returns false if a call was cut off, and the turn is dropped. */
  private async makeTurn(turn: readonly Intent[][]): Promise<boolean> {
    const { random, faults } = this.stage;
    for (const intents of turn) {
      if (random.chance(0.15) && (await this.makeStep([{ tool: "lookup", amount: 0 }])) === undefined) return false;
      let wishes: readonly Wish[] = intents;
      for (let round = 0; round <= MOST_FOLLOW_UPS && wishes.length > 0; round++) {
        await pause(this.stage, random.between(0, random.pick([10, 10, 300])));
        if (faults.strikes("forget")) this.forget();
        const step = await this.makeStep(wishes);
        if (step === undefined) return false;
        wishes = step.flatMap((exchange) => this.followUp(exchange) ?? []);
      }
    }
    return true;
  }

  private async makeStep(wishes: readonly Wish[]): Promise<Exchange[] | undefined> {
    const { random, note } = this.stage;
    const usual = random.pick(this.hosts);
    const isSpread = wishes.length > 1 && random.chance(0.4);
    if (wishes.length > 1) note(isSpread ? "parallel from two processes" : "parallel", this.script.name);
    const requests = wishes.map(({ tool, amount, repeatOf }) => ({ tool, amount, repeatOf, id: this.nextId() }));
    const answers = await Promise.all(
      requests.map((request, index) =>
        this.framework.call((isSpread && this.hosts[index]) || usual, { ...request, ...this.memory }),
      ),
    );
    if (answers.includes(undefined)) {
      if (random.chance(0.5)) return undefined;
      note("cut-off call filled in", this.script.name);
    }
    const step = requests.map((request, index) => answers[index] ?? { ...request, output: random.pick(FILLERS) });
    this.memory = { ...this.memory, transcript: [...this.memory.transcript, step] };
    return step;
  }

  /** It may insist, ask how a call stands, or try again with the same input or another. */
  private followUp({ tool, amount, output, sighting }: Exchange): Wish | undefined {
    const { random } = this.stage;
    if (sighting?.isNamed) return random.chance(0.6) ? { tool, amount, repeatOf: sighting.write.runId } : undefined;
    const text = JSON.stringify(output);
    if (sighting !== undefined || random.chance(/DENIED|AWAITING/.test(text) ? 0.8 : 0.3)) return undefined;
    const isDoubt = text.includes("IN_DOUBT");
    return { tool, amount: isDoubt && random.chance(0.6) ? amount + 10 : amount };
  }

  private forget(): void {
    const { transcript } = this.memory;
    if (transcript.length === 0) return;
    const lost = this.stage.random.between(1, transcript.length);
    this.stage.note("messages lost", [this.script.name, lost]);
    this.memory = { transcript: transcript.slice(lost), hasLostMessages: true };
  }

  private nextId(): string {
    const { ids, name } = this.script;
    if (ids === "unique") return `${name}_${this.callsInAll++}`;
    if (ids === "restart each turn") return `call_${this.callsInTurn++}`;
    return ids === "empty" ? "" : "call_0";
  }
}
