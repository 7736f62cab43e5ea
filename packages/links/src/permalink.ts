/** An address as it is shared: with a checksum in its first parameter, so that a cut or altered link is noticed. */
import { formatAddress, type Address } from "./address.ts";
import { checksumOf } from "./checksum.ts";
import { paramsOf } from "./routes.ts";

const VERSION = "v2";

function sealOf({ screen, params }: Address): string {
  const rest = new URLSearchParams([...params].filter(([key]) => key !== "link"));
  return `${VERSION}.${checksumOf(formatAddress({ screen, params: rest }))}`;
}

export function formatPermalink(address: Address): string {
  const params = new URLSearchParams(address.params);
  params.set("link", sealOf(address));
  return formatAddress({ ...address, params });
}

/** The parameters that Rolegraph does not know, or whose values it does not know. */
export function unknownParams(address: Address): string[] {
  const known = new Map<string, unknown>(Object.entries(paramsOf(address)));
  return [...address.params.keys()].filter((key) => key !== "link" && known.get(key) === undefined);
}

/** Why the address may not be the one that its sender saw. An address without a checksum can only be checked for sense. */
export function faultOfAddress(address: Address): string | undefined {
  const seal = address.params.get("link");
  if (seal !== null && /^v([3-9]|\d{2,})\./.test(seal)) return "A newer Rolegraph made this link.";
  if (seal !== null && seal !== sealOf(address))
    return "This link is damaged or incomplete: its checksum does not match.";
  const [stray] = unknownParams(address);
  if (stray === undefined) return undefined;
  return `Rolegraph does not know "${`${stray}=${address.params.get(stray) ?? ""}`.slice(0, 60)}" in this address.`;
}
