import { setFlagsFromString } from "node:v8";

/**
 * After a few policies V8 would optimise Cedar's parser, which takes a third of a short command's time, and an exit waits
 * for it. With this it optimises only what stays busy. It holds for the whole process, so the library does not set it.
 */
export function optimiseWasmLater(): void {
  setFlagsFromString("--wasm-tiering-budget=200000000");
}
