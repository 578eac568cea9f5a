import { describe } from "vitest";
import { IN_PROCESS, scenarios } from "./scenarios.js";

describe.each(IN_PROCESS)("through %s", scenarios);
