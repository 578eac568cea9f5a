/**
 * A long list is worked on a slice at a time, so that it needs little heap and keeps nothing else waiting. These sizes
 * change no outcome, and tests shrink them to take short lists the same way.
 */

/** Items in one event, in one request for locks, and between two turns of the event loop. A longer list is a long one. */
export const SLICE = 400;

/** How many of a run's values, and of its items' step records, stay on the heap. */
export const KEPT_AT_HAND = 4096;
