import type { ReactNode } from "react";
import { useNamespaces } from "../data/completions.ts";
import { ParamField } from "../ui/completing-field.tsx";

/** Narrows a screen to the namespaces that a pattern picks. */
export function NamespaceFilter(): ReactNode {
  return (
    <div className="inline-field">
      <ParamField label="Namespaces" param="namespace" placeholder="All, or prod-*" useOptions={useNamespaces} />
    </div>
  );
}
