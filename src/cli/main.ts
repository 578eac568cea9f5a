#!/usr/bin/env node
import { runToExit } from "./lifetime.js";
import { dispatch } from "./program.js";
import { Session } from "./session.js";
import { Output } from "./terminal/output.js";

const args = process.argv.slice(2);
// Read before parsing, so that a usage error is JSON too.
const end = args.includes("--") ? args.indexOf("--") : args.length;
const session = new Session(new Output(args.slice(0, end).includes("--json")));

void runToExit(session, () => dispatch(session, args));
