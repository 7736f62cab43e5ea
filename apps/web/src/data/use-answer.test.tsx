import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { act, renderHook, waitFor } from "@testing-library/react";
import { expect, onTestFinished, test, vi } from "vitest";
import { Cancelled, cancelWork } from "./cancel.ts";
import { SourceContext } from "./source.ts";
import { useAnswer } from "./use-answer.ts";

/** `useAnswer` against a server that answers when the test says so. */
function asking(name, params) {
  const requests = [];
  vi.stubGlobal(
    "fetch",
    (url, { signal }) =>
      new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        requests.push({
          url: url.split("/api/v1/contexts/")[1],
          answer: (body, status = 200) => resolve(Response.json(body, { status })),
        });
      }),
  );
  onTestFinished(() => vi.unstubAllGlobals());
  const client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity, retry: false } } });
  const sourceAt = (context, revision) => ({
    key: context,
    answeredBy: context,
    description: { kind: "server", url: context, revision },
  });
  let source = sourceAt("prod", "1");
  const wrapper = ({ children }) => (
    <QueryClientProvider client={client}>
      <SourceContext value={source}>{children}</SourceContext>
    </QueryClientProvider>
  );
  const { result, rerender } = renderHook((asked) => ({ ...useAnswer(name, asked) }), {
    wrapper,
    initialProps: params,
  });
  return {
    result,
    rerender,
    urls: () => requests.map(({ url }) => url),
    switchTo: (context, revision) => ((source = sourceAt(context, revision)), rerender(params)),
    async answer(body, status?) {
      requests.findLast((each) => !each.done && (each.done = true)).answer(body, status);
      await waitFor(() => expect(result.current.data ?? result.current.error?.message).toEqual(body.detail ?? body));
    },
  };
}

test("the last answer stays while a refinement loads, and never stands in for another question's", async () => {
  const { result, rerender, answer, urls } = asking("access", { user: "ann", group: ["a,b", "c"] });
  await answer({ total: 3 });
  rerender({ user: "ann", group: ["a,b", "c"], q: "pods" });
  expect(result.current.data).toEqual({ total: 3 });
  rerender({ user: "bob" });
  expect(result.current.data).toBeUndefined();
  expect(urls()).toEqual([
    "prod/access?user=ann&group=a%2Cb&group=c",
    "prod/access?user=ann&group=a%2Cb&group=c&q=pods",
    "prod/access?user=bob",
  ]);
});

test("one context's answer is never shown for another", async () => {
  const { result, answer, switchTo, urls } = asking("summary", {});
  await answer({ name: "prod" });
  switchTo("staging", "1");
  expect([result.current.data, urls()]).toEqual([undefined, ["prod/summary", "staging/summary"]]);
});

test("revisions that arrive during a slow answer are asked about once, afterwards", async () => {
  const { answer, switchTo, urls } = asking("risks", {});
  for (const revision of ["2", "3", "4"]) switchTo("prod", revision);
  expect(urls()).toEqual(["prod/risks"]);
  await answer({ total: 1 });
  await answer({ total: 4 });
  expect(urls()).toEqual(["prod/risks", "prod/risks"]);
});

test("cancelling ends slow questions alone, and a new revision does not start them again", async () => {
  const slow = asking("risks", {});
  act(cancelWork);
  await waitFor(() => expect(slow.result.current.error).toBeInstanceOf(Cancelled));
  slow.switchTo("prod", "2");
  expect(slow.urls()).toEqual(["prod/risks"]);

  const quick = asking("summary", {});
  act(cancelWork);
  await quick.answer({ name: "prod" });
});

test("a refusal keeps the server's cause and next step", async () => {
  const { result, answer } = asking("aggregation", { role: "admn" });
  await answer({ detail: "There is no ClusterRole admn.", hint: "Did you mean ClusterRole admin?" }, 404);
  expect(result.current.error.hint).toBe("Did you mean ClusterRole admin?");
});
