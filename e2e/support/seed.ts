import fc from "fast-check";

/** Set SEED to try other generated input. */
export const SEED = Number(process.env.SEED ?? 7222);

fc.configureGlobal({ seed: SEED });
