import * as sdk from "ai7";
import { createOpenAICompatible } from "openai-compatible-3";
import { aiSdkAgent } from "../ai-sdk-agent.js";

export const start = aiSdkAgent(sdk as never, createOpenAICompatible as never);
