import Sqlite, { type Database, type Statement } from "better-sqlite3";

/** Where an event stands in the order of replay. */
export interface Instant {
  at: number;
  run: number;
  position: number;
}

/** A nameless database, which spills from a small cache to a temporary file that goes when it is closed. */
export function openScratch(): Database {
  const database = new Sqlite("");
  database.pragma("journal_mode = OFF");
  database.pragma("cache_size = -8000");
  database.exec("BEGIN");
  return database;
}

export function isBefore(a: Instant, b: Instant): boolean {
  return (a.at - b.at || a.run - b.run || a.position - b.position) < 0;
}

type Row = Instant & { id: number; entry: string };

/** What is to happen later in a replay, soonest first. It holds any number of entries in flat memory. */
export class Agenda<Entry> {
  readonly #insert: Statement;
  readonly #first: Statement<[], Row>;
  readonly #delete: Statement;
  #next: Row | undefined;
  #added = 0;

  constructor(scratch: Database, table: string) {
    const order = "at, run, position, id";
    scratch.exec(`CREATE TABLE ${table} (at, run, position, id, entry, PRIMARY KEY (${order})) WITHOUT ROWID`);
    this.#insert = scratch.prepare(`INSERT INTO ${table} VALUES (@at, @run, @position, @id, @entry)`);
    this.#first = scratch.prepare(`SELECT * FROM ${table} ORDER BY ${order} LIMIT 1`);
    this.#delete = scratch.prepare(`DELETE FROM ${table} WHERE (${order}) = (?, ?, ?, ?)`);
  }

  add({ at, run, position }: Instant, entry: Entry): void {
    const row = { at, run, position, id: this.#added++, entry: JSON.stringify(entry) };
    this.#insert.run(row);
    if (this.#next === undefined || isBefore(row, this.#next)) this.#next = row;
  }

  /** Removes and gives each entry that is due by then, also one that is added meanwhile. With no time, all. */
  *due(by?: Instant): Generator<Entry> {
    while (this.#next !== undefined && (by === undefined || !isBefore(by, this.#next))) {
      const { at, run, position, id, entry } = this.#next;
      this.#delete.run(at, run, position, id);
      this.#next = this.#first.get();
      yield JSON.parse(entry);
    }
  }
}
