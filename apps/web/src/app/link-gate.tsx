import { faultOfAddress, unknownParams } from "@rolegraph/links";
import { Unlink } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { useOpeningOfPastedLinks } from "../features/share/open-link.tsx";
import { useAddress } from "../routing/address.ts";
import { cleared, toSource } from "../routing/destinations.ts";
import { ButtonLink } from "../ui/link.tsx";
import { Empty } from "../ui/states.tsx";
import { BarePage } from "./top-bar.tsx";

/** Shows the app only for an address that is whole. A damaged link would open another view, or the reader's own source. */
export function LinkGate({ children }: { children: ReactNode }): ReactNode {
  const address = useAddress();
  const fault = useMemo(() => faultOfAddress(address), [address]);
  useOpeningOfPastedLinks();
  if (fault === undefined) return children;
  const actions = (
    <>
      <ButtonLink to={{ params: cleared(unknownParams(address)) }}>Open what is left</ButtonLink>
      <ButtonLink to={toSource("overview", {})}>Go to the start</ButtonLink>
    </>
  );
  return (
    <BarePage>
      <h1 className="hidden">Damaged link</h1>
      <div className="pane" role="alert">
        <Empty icon={Unlink} title={fault} actions={actions}>
          Chat and mail programs often cut or alter links. Ask for the link again: what is left may show another view,
          or another source, than its sender saw.
        </Empty>
      </div>
    </BarePage>
  );
}
