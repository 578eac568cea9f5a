import { fork } from "node:child_process";

export interface Load {
  url: string;
  key: string;
  connections: number;
  /** It ends after this long, or after `runs`. */
  ms: number;
  runs?: number;
  /** The mean pause between one connection's requests. */
  pauseMs?: number;
}

export interface Tally {
  /** Of the runs that completed. */
  latencies: number[];
  ms: number;
}

/** Load from another process, so that making it takes nothing from the service's thread. */
export class LoadProcess {
  private readonly child = fork(new URL("./client-process.ts", import.meta.url), { execArgv: ["--import", "tsx"] });

  apply(load: Load): Promise<Tally> {
    return new Promise((resolve, reject) => {
      const died = (): void => reject(new Error("The load process failed."));
      this.child.once("exit", died).once("message", (tally: Tally) => {
        this.child.off("exit", died);
        resolve(tally);
      });
      this.child.send(load);
    });
  }

  stop(): void {
    this.child.send("stop");
  }

  close(): void {
    this.child.kill();
  }
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}
