/** Why one event cannot be kept. The message completes "Line 7: …". */
export class BadEvent extends Error {
  override readonly name: string = "BadEvent";
}

/** The event says that it is another tenant's. */
export class ForeignEvent extends BadEvent {
  constructor(
    readonly tenant: string,
    expected: string,
  ) {
    super(`it belongs to the tenant ${JSON.stringify(tenant)}, not to ${JSON.stringify(expected)}`);
  }
}
