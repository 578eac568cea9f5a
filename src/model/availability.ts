export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

/** When something may start. Instants are epoch milliseconds. */
export interface Availability {
  validFrom?: number;
  validUntil?: number;
  hours?: {
    /** An IANA name, such as `America/Sao_Paulo`. */
    timeZone: string;
    days: readonly (typeof WEEKDAYS)[number][];
    /** `HH:MM`. An end before the start runs past midnight. */
    from: string;
    to: string;
  };
}
