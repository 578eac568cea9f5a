import { SaxesParser, type SaxesTagPlain } from "saxes";
import { messageOf } from "../../model/diagnostic.js";
import { redactText } from "../redaction/text.js";
import { Activity, type LogColumns } from "./activity.js";
import type { Entry } from "./entry.js";
import { fileError } from "./source.js";

interface Element {
  line: number;
  attributes: Map<string, string>;
}

/** Follows the elements. Only an attribute directly inside a trace or an event is its own. */
class XesLog {
  readonly entries: Entry[] = [];
  root: string | undefined;
  private readonly path: string[] = [];
  private trace: (Element & { events: Element[] }) | undefined;
  private event: Element | undefined;
  private traces = 0;

  constructor(private readonly named: LogColumns) {}

  open({ name: qualified, attributes }: SaxesTagPlain, line: number): void {
    const name = qualified.slice(qualified.indexOf(":") + 1);
    const parent = this.path.at(-1);
    this.path.push(name);
    this.root ??= name;
    if (name === "trace") this.trace = { line, attributes: new Map(), events: [] };
    else if (name === "event") this.event = { line, attributes: new Map() };
    else if (attributes.key !== undefined && attributes.value !== undefined) {
      const owner = parent === "event" ? this.event : this.trace;
      if (parent === "event" || parent === "trace") owner?.attributes.set(attributes.key, attributes.value.trim());
    }
  }

  close(): void {
    const name = this.path.pop();
    if (name === "event" && this.event !== undefined) {
      if (this.trace === undefined) this.emit(this.event, undefined);
      else this.trace.events.push(this.event);
    }
    if (name !== "trace" || this.trace === undefined) return;
    // A trace's name may come after its events.
    this.traces += 1;
    const caseId = this.trace.attributes.get(this.named.case ?? "concept:name");
    const unnamed = this.named.case === undefined ? `trace ${this.traces}` : undefined;
    for (const event of this.trace.events) this.emit(event, caseId ?? unnamed);
    this.trace = undefined;
  }

  private emit({ line, attributes }: Element, caseId: string | undefined): void {
    const event = new Activity({
      case: caseId ?? attributes.get(this.named.case ?? "case:concept:name"),
      activity: attributes.get(this.named.activity ?? "concept:name")?.normalize(),
      time: attributes.get(this.named.time ?? "time:timestamp"),
      lifecycle: attributes.get("lifecycle:transition"),
      user: attributes.get("org:resource"),
    });
    this.entries.push({ line, event });
  }
}

export async function* readXes(
  file: string,
  chunks: AsyncIterable<string>,
  named: LogColumns,
): AsyncGenerator<Entry[]> {
  const log = new XesLog(named);
  const parser = new SaxesParser<{ xmlns: false }>({ xmlns: false });
  parser.on("opentag", (tag) => log.open(tag, parser.line));
  parser.on("closetag", () => log.close());
  // Editors leave blank lines above the declaration, where XML allows none.
  parser.on("error", (error) => {
    if (!error.message.includes("XML declaration must be at the start")) throw error;
  });
  const feed = (chunk: string | null): boolean => {
    try {
      parser.write(chunk);
      return true;
    } catch (error) {
      const reason = redactText(messageOf(error).replace(/^\d+:\d+: |\.$/g, "")).slice(0, 100);
      log.entries.push({ line: parser.line, problem: `the XML is broken (${reason}), so the rest was not read` });
      return false;
    }
  };
  for await (const chunk of chunks) {
    const isSound = feed(chunk);
    if ((log.root ?? "log") !== "log") throw fileError(file, "INVALID_FILE", `${file} is XML, but not an XES <log>.`);
    yield log.entries.splice(0);
    if (!isSound) return;
  }
  feed(null);
  yield log.entries;
}
