import { RumoError } from "../../model/diagnostic.js";

/** Reads a JSON or YAML file as a catalog is read: in any encoding, and within the same limits. */
export async function readDataFile(file: string): Promise<unknown> {
  const [{ readText }, { parseJsonFile }, { parseYaml }, { Unreadable }] = await Promise.all([
    import("../../catalog/reading/text.js"),
    import("../../catalog/reading/json.js"),
    import("../../catalog/reading/yaml.js"),
    import("../../catalog/reading/unreadable.js"),
  ]);
  try {
    const text = readText(file);
    const { data, repeats } = /\.json$/i.test(file) ? parseJsonFile(text) : parseYaml(text);
    if (repeats[0] !== undefined) throw repeats[0];
    return data;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { code, message, position, hint } = error;
    throw new RumoError("invalid", code, message, [{ code, message, file, ...position, hint }]);
  }
}
