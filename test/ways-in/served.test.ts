import { describe } from "vitest";
import { SERVED, scenarios } from "./scenarios.js";

describe.each(SERVED)("through %s", scenarios);
