import { KEPT_AT_HAND } from "../items/sizes.js";
import { Shelf, type Slot } from "../shelf.js";
import { packRecord, StepRecord, unpackRecord } from "./step-record.js";

const UNTOUCHED: Readonly<StepRecord> = new StepRecord();

/** Keeps the records that a run's items used last on the heap, and the others on a shelf. */
export class Archive {
  readonly shelf = new Shelf();
  private readonly atHand: Recorded[] = [];
  private oldest = 0;

  keepAtHand(step: Recorded): void {
    this.atHand[this.oldest]?.packAway(this.shelf);
    this.atHand[this.oldest] = step;
    this.oldest = (this.oldest + 1) % KEPT_AT_HAND;
  }
}

/** Reads a step's `StepRecord`, wherever that is kept. */
export abstract class Recorded {
  private unpacked: StepRecord | undefined;
  /** While the shelf holds the record as it is now. */
  private slot: Slot | undefined;

  protected abstract get archive(): Archive | undefined;

  /** Change it at once: it is packed away again when enough other steps have been looked at. */
  edit(): StepRecord {
    const record = this.unpacked ?? this.unpack();
    if (this.slot !== undefined) this.archive?.shelf.free(this.slot);
    this.slot = undefined;
    return record;
  }

  packAway(shelf: Shelf): void {
    if (this.unpacked !== undefined) this.slot ??= shelf.put(packRecord(this.unpacked));
    this.unpacked = undefined;
  }

  private get record(): Readonly<StepRecord> {
    return this.unpacked ?? (this.slot === undefined ? UNTOUCHED : this.unpack());
  }

  private unpack(): StepRecord {
    const { archive, slot } = this;
    this.unpacked = archive && slot !== undefined ? unpackRecord(archive.shelf.get(slot)) : new StepRecord();
    archive?.keepAtHand(this);
    return this.unpacked;
  }

  get attempts(): StepRecord["attempts"] {
    return this.record.attempts;
  }
  get wasDenied(): StepRecord["wasDenied"] {
    return this.record.wasDenied;
  }
  get used(): StepRecord["used"] {
    return this.record.used;
  }
  get resources(): StepRecord["resources"] {
    return this.record.resources;
  }
  get policies(): StepRecord["policies"] {
    return this.record.policies;
  }
  get startedAt(): StepRecord["startedAt"] {
    return this.record.startedAt;
  }
  get endedAt(): StepRecord["endedAt"] {
    return this.record.endedAt;
  }
  get outputs(): StepRecord["outputs"] {
    return this.record.outputs;
  }
  get revision(): StepRecord["revision"] {
    return this.record.revision;
  }
  get completedBy(): StepRecord["completedBy"] {
    return this.record.completedBy;
  }
  get error(): StepRecord["error"] {
    return this.record.error;
  }
  get observedAt(): StepRecord["observedAt"] {
    return this.record.observedAt;
  }
  get checkedAfterWaits(): StepRecord["checkedAfterWaits"] {
    return this.record.checkedAfterWaits;
  }
  get checkedAtPosition(): StepRecord["checkedAtPosition"] {
    return this.record.checkedAtPosition;
  }
  get markAtStart(): StepRecord["markAtStart"] {
    return this.record.markAtStart;
  }
  get markOfValue(): StepRecord["markOfValue"] {
    return this.record.markOfValue;
  }
  get earlierCall(): StepRecord["earlierCall"] {
    return this.record.earlierCall;
  }
  get pollingSince(): StepRecord["pollingSince"] {
    return this.record.pollingSince;
  }
  get shown(): StepRecord["shown"] {
    return this.record.shown;
  }
  get retriedBy(): StepRecord["retriedBy"] {
    return this.record.retriedBy;
  }
  get idempotencyKey(): StepRecord["idempotencyKey"] {
    return this.record.idempotencyKey;
  }
  get firstSending(): StepRecord["firstSending"] {
    return this.record.firstSending;
  }
  get counted(): StepRecord["counted"] {
    return this.record.counted;
  }
  get needsReceipt(): StepRecord["needsReceipt"] {
    return this.record.needsReceipt;
  }
  get receipt(): StepRecord["receipt"] {
    return this.record.receipt;
  }
  get sentUnder(): StepRecord["sentUnder"] {
    return this.record.sentUnder;
  }
  get appliedAtPosition(): StepRecord["appliedAtPosition"] {
    return this.record.appliedAtPosition;
  }
  get approvedUndo(): StepRecord["approvedUndo"] {
    return this.record.approvedUndo;
  }
  get dryRun(): StepRecord["dryRun"] {
    return this.record.dryRun;
  }
}
