import { afterAll } from "vitest";
import { ControlPlane } from "../../scripts/control-plane.ts";
import { assertOnlyRead } from "./audit-check.ts";
import { putIdlePlane, takeIdlePlane } from "./plane-pool.ts";
import { rememberStart, reset } from "./plane-reset.ts";

/** A control plane that no other file uses meanwhile, and that holds only what a new one holds. */
export async function planeForFile() {
  const used = takeIdlePlane();
  const plane = used ?? (await ControlPlane.start());
  if (!used) await rememberStart(plane);
  afterAll(async () => {
    try {
      assertOnlyRead(plane);
      await reset(plane);
    } catch (error) {
      plane.stop();
      throw error;
    }
    putIdlePlane(plane);
  });
  return plane;
}

/** A control plane that is started for one file, because its API server needs other flags. */
export async function planeWithFlags(flags) {
  const plane = await ControlPlane.start({ flags });
  afterAll(() => {
    try {
      assertOnlyRead(plane);
    } finally {
      plane.stop();
    }
  });
  return plane;
}
