import { graphAgent, prebuiltAgent } from "../graphs.js";

export const start = graphAgent(prebuiltAgent);
