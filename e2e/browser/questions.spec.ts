/** Every question, asked directly, over HTTP and through the browser's worker. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { demoFiles } from "@rolegraph/demo";
import { readManifests } from "@rolegraph/manifests";
import { answerSchemaOf, ask, QUESTIONS } from "@rolegraph/questions";
import { buildState, changeOf, compareWithChange, defaultsBase } from "@rolegraph/sources";
import { wrap } from "comlink";
import { test } from "../support/browser.ts";
import { ROOT } from "../support/command.ts";
import { fieldsOf } from "../support/fields.ts";
import { send } from "../support/http.ts";
import { STATE_QUESTIONS } from "../support/calls.ts";
import { CALLS, CHANGE_FILE, DELETIONS, DEMO_WITH_CHANGE } from "../support/questions.ts";

const files = [{ name: CHANGE_FILE, text: readFileSync(path.join(ROOT, CHANGE_FILE), "utf8") }];
const applyOptions = { method: "apply" };
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** The built worker of the page, driven from here. */
async function workerOf(page, url) {
  const started = page.waitForEvent("worker");
  await page.goto(`${url}#/overview?source=manifests`);
  const script = (await started).url();
  const worker = await page.evaluateHandle((address) => new Worker(address, { type: "module" }), script);
  const endpoint = new EventTarget();
  endpoint.postMessage = async (message) => {
    // Comlink releases the worker when the proxy is collected, which may be after the page has closed.
    if (message.type === "RELEASE") return;
    const data = await worker.evaluate(
      (own, sent) =>
        new Promise((resolve) => ((own.onmessage = (event) => resolve(event.data)), own.postMessage(sent))),
      message,
    );
    endpoint.dispatchEvent(new MessageEvent("message", { data }));
  };
  return wrap(endpoint);
}

test("every question has the right answer, the same on all three ways, with all released fields", async ({
  page,
  start,
}) => {
  const demo = await buildState({ name: "demo", base: defaultsBase(), manifests: readManifests(demoFiles()) });
  const comparison = compareWithChange(demo, changeOf(readManifests(files), applyOptions, DELETIONS));
  const url = await start(DEMO_WITH_CHANGE);
  const worker = await workerOf(page, url);
  await worker.define(1, { kind: "demo" });
  const change = {
    kind: "change",
    base: { kind: "nothing" },
    input: { files },
    ...applyOptions,
    deletions: DELETIONS,
  };
  await worker.define(2, change, 1);
  const frozen = path.join(ROOT, "e2e/frozen");
  const contracts = readdirSync(frozen).map((release) =>
    JSON.parse(readFileSync(path.join(frozen, release, "contract.json"), "utf8")),
  );

  expect(Object.keys(CALLS).sort()).toEqual(STATE_QUESTIONS.toSorted());
  for (const [name, [params, expected]] of Object.entries(CALLS)) {
    await test.step(name, async () => {
      const direct = asJson(ask(comparison, name, params));
      expect.soft(direct).toMatchObject(expected);
      expect.soft(answerSchemaOf(QUESTIONS[name]).parse(direct), "the schema names every field").toEqual(direct);

      const response = await send(`${url}api/v1/contexts/demo/${name}?${new URLSearchParams(params)}`);
      expect.soft(response.json(), "over HTTP").toEqual({ ...direct, revision: expect.any(String) });
      expect.soft(asJson(await worker.ask(2, name, params)), "in the worker").toEqual(direct);

      const released = contracts.flatMap(({ questions }) => questions[name]?.fields.split(" ").filter(Boolean) ?? []);
      // The grants of what a change opens and closes have one shape, which the demo fills only in all of them together.
      const ofEitherSide = (fields) => fields.map((field) => field.replace(/^(?:opened|closed)\..*\.grants/, "grants"));
      expect.soft(ofEitherSide(fieldsOf(response.json()))).toEqual(expect.arrayContaining(ofEitherSide(released)));
    });
  }
});
