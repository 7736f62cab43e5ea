/** Tells the authenticating proxy from whoever else can reach the server's port. */
import { BlockList, isIP } from "node:net";
import { UserError } from "@rolegraph/rbac";
import type { RequestHandler } from "express";

export type AddressTest = (address: string) => boolean;

const LOOPBACK = ["127.0.0.0/8", "::1"];

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}

/** Each range is an IP address, or a network such as `10.4.0.0/28`. */
export function addressTestOf(ranges: readonly string[] = LOOPBACK): AddressTest {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = "", prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(range) ?? [];
    const allBits = isIP(address) === 4 ? 32 : 128;
    const bits = Number(prefix ?? allBits);
    if (isIP(address) === 0 || bits === 0 || bits > allBits)
      throw new UserError(
        `"${range}" is not the address of a proxy.`,
        "Give --proxy-address an IP address, or a network that holds only the proxy, such as 10.4.0.0/28.",
      );
    list.addSubnet(address, bits, familyOf(address));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

/** Goes by the connection's own address, since a client writes every header itself. */
export function proxyGate(isProxy: AddressTest): RequestHandler {
  return ({ socket: { remoteAddress = "" } }, _response, next) => {
    if (isProxy(remoteAddress)) return next();
    throw new UserError(
      `This request came from ${remoteAddress}, and not from the sign-in proxy.`,
      "Open Rolegraph through its proxy. If that is the proxy's address, name it with --proxy-address.",
      "forbidden",
    );
  };
}
