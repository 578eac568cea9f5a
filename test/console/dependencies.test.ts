import { expect, test } from "vitest";
import { directDependencies } from "../../console/src/graph/dependencies.js";

test("a diagram leaves out the dependencies that others imply, and those on steps that it does not show", () => {
  const steps = [
    { id: "write", dependsOn: ["get", "check", "other", "check"] },
    { id: "check", dependsOn: ["get"] },
    { id: "get", dependsOn: ["elsewhere"] },
    { id: "other", dependsOn: [] },
  ];
  expect(directDependencies(steps)).toEqual([
    { from: "check", to: "write" },
    { from: "other", to: "write" },
    { from: "get", to: "check" },
  ]);
});
