import { hostingOf } from "@rolegraph/server/hosting";
import { expect, test } from "vitest";
import { parseCommandLine } from "./program.ts";

async function parse(line) {
  const { name, args, options } = await parseCommandLine(line.split(" ").filter(Boolean), {
    writeErr: () => undefined,
  });
  return { name, args, ...options };
}

test.each([
  ["", { name: "serve", host: "127.0.0.1", port: 7222, open: true }],
  ["-f roles", { name: "serve", filename: ["roles"] }],
  [
    "--context lint -n shop who-can get pods",
    { name: "who-can", args: ["get", "pods"], context: "lint", namespace: "shop" },
  ],
  ["lint -f a -f b --ignore x,y --ignore z", { filename: ["a", "b"], ignore: ["x", "y", "z"], failOn: "error" }],
  ["risks --no-defaults", { defaults: false, failOn: "never", output: "table" }],
  ["access --as-group CN=ops,OU=x --as-group dev -A", { asGroup: ["CN=ops,OU=x", "dev"], allNamespaces: true }],
  ["roles --namespaces a,b", { namespaces: ["a", "b"], method: "apply" }],
  ["--base-path tools//rbac/", { basePath: "/tools/rbac" }],
  ["link --base-url https://rbac.example.test/app/#/roles", { baseUrl: "https://rbac.example.test/app/" }],
])("rolegraph %s", async (line, expected) => {
  expect(await parse(line)).toMatchObject(expected);
});

test.each([
  ["who-can get pods -n shop -A", "cannot be used with"],
  ["who-can get pods -n shop --anywhere", "cannot be used with"],
  ["roles --demo --context a", "cannot be used with"],
  ["diff --to a --change b", "cannot be used with"],
  ["lint -o csv", "table, json, wide, sarif, github"],
  ["roles --default-namespace Shop", "A namespace must"],
  ["--port 65536", "from 0 to 65535"],
  ["--base-path /a/../b", "A base path has"],
  ["link --base-url javascript:x", "an address such as"],
])("rolegraph %s is refused", async (line, cause) => {
  await expect(parse(line)).rejects.toThrow(cause);
});

test("a server that others can reach needs a token or a proxy, and limits their rate", async () => {
  const open = await parse("--host 0.0.0.0");
  expect(() => hostingOf(open, false)).toThrow("Anyone who can reach 0.0.0.0");
  const proxied = await parse("--host 0.0.0.0 --auth-proxy --proxy-address 10.0.0.0/8 --allowed-host RBAC.test:443");
  expect(hostingOf(proxied, false)).toMatchObject({
    allowedHosts: ["rbac.test", "0.0.0.0"],
    trustedProxies: 1,
    rateLimit: 3000,
  });
});
