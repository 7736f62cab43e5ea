import { afterAll } from "vitest";
import { ControlPlane } from "../../scripts/control-plane.ts";
import { assertOnlyRead } from "./audit-check.ts";

/** A control plane for the tests of one file. */
export async function planeForFile() {
  const plane = await ControlPlane.start();
  afterAll(() => {
    try {
      assertOnlyRead(plane);
    } finally {
      plane.stop();
    }
  });
  return plane;
}
