import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as sdk from "ai";
import { aiSdkAgent } from "../ai-sdk-agent.js";

export const start = aiSdkAgent(sdk, createOpenAICompatible);
