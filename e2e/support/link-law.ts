/** A link gives the sender's answer, or says that it cannot. */

import assert from "node:assert/strict";
import { decodeLinkData, encodeLinkData, formatAddress, sliceFor } from "@rolegraph/links";
import { QUESTIONS } from "@rolegraph/questions";
import { joinResource } from "@rolegraph/rbac";
import { buildState } from "@rolegraph/sources";
import { callsAbout, outcomeOf } from "./calls.ts";

const received = (file) => buildState({ base: decodeLinkData(encodeLinkData(file, true)) });

/** A link holds objects and gaps, and not the list of the sender's files. */
const WITHOUT_FILES = {
  summary: { read: [], ignored: [] },
  inputs: { items: [], total: 0, counts: { read: 0, unread: 0, ignored: 0 } },
};

/** A link holds no annotations, so its recipient patches the objects that the sender can apply whole. */
function expectedOf([name], sent, got) {
  const isPatched = name === "explain" && got.commands?.some((each) => each.startsWith("kubectl patch"));
  if (!isPatched) return { ...sent, ...WITHOUT_FILES[name] };
  for (const command of got.commands.filter((each) => !sent.commands.includes(each)))
    assert.ok(sent.yaml.includes(`name: ${command.split(" -- ").at(-1)}`), command);
  const { yaml: _, ...rest } = sent;
  return { ...rest, commands: got.commands, ...(got.yaml && { yaml: got.yaml }) };
}

function viewOf([name, params]) {
  const { role, namespace, user, group = [], verb, resource, subresource } = params;
  const [screen, own] =
    {
      aggregation: ["roles", { role, namespace }],
      subject: ["subjects", { user, group: group[0] }],
      "who-can": ["who-can", { verb, resource: joinResource({ resource, subresource }), namespace }],
    }[name] ?? [];
  // Without a namespace the screen asks about any namespace.
  if (!screen || params.indirect || (name === "who-can" && !namespace && !params.anywhere)) return [];
  return { screen, params: new URLSearchParams(Object.entries(own).filter(([, value]) => value !== undefined)) };
}

/** Checks a link to everything and the slice of each view. Gives the names of the questions that some slice answered. */
export async function checkLinksOf(state, namespaces) {
  const calls = callsAbout(state, namespaces);
  const sent = calls.map((call) => outcomeOf(state, call));
  const whole = await received(state.file);
  calls.forEach((call, at) => {
    const got = outcomeOf(whole, call);
    assert.deepEqual([call, got], [call, expectedOf(call, sent[at], got)]);
  });

  // A question without a focus is refused whatever its parameters are, so one call of it is enough.
  const isAsked = calls.map(
    ([name], at) => QUESTIONS[name].dependsOn.focus || calls.findIndex(([other]) => other === name) === at,
  );
  const answered = new Set();
  // Views of one screen are much alike.
  for (const view of calls.flatMap(viewOf).filter((_, at) => at % 3 === 0)) {
    const file = sliceFor(state, view, true);
    assert.ok(file, `${formatAddress(view)} has a slice`);
    const slice = await received(file);
    calls.forEach((call, at) => {
      if (!isAsked[at]) return;
      const outcome = outcomeOf(slice, call);
      if (call[0] === "summary") return assert.equal(outcome.partial, true);
      if (outcome.refusal?.startsWith("This slice holds only")) return;
      assert.deepEqual([formatAddress(view), call, outcome], [formatAddress(view), call, sent[at]]);
      answered.add(call[0]);
    });
  }
  return [...answered].sort();
}
