#!/usr/bin/env node
import { Cli } from "./cli.js";
import { runToExit } from "./lifetime.js";
import { dispatch } from "./program.js";
import { Output } from "./terminal/output.js";

const args = process.argv.slice(2);
// Read before parsing, so that a usage error is JSON too.
const end = args.includes("--") ? args.indexOf("--") : args.length;
const cli = new Cli(new Output(args.slice(0, end).includes("--json")));

void runToExit(cli, () => dispatch(cli, args));
