import { group } from "./writing.ts";

/** Who is in the demo's groups. The names are job titles. One group is left out, so that its members are unknown. */
const GROUPS = {
  "platform-admins": "platform-lead",
  "on-call": "sre-1 sre-2 platform-lead",
  auditors: "auditor-1",
  "checkout-leads": "checkout-lead",
  "checkout-developers": "checkout-dev-1 checkout-dev-2",
  "marketplace-partners": "partner-1",
  "payments-leads": "payments-lead",
  "payments-developers": "payments-dev-1 checkout-dev-2",
  "search-leads": "search-lead",
  "search-developers": "search-dev-1",
  "storefront-leads": "storefront-lead",
  "storefront-developers": "storefront-dev-1 storefront-dev-2 intern-1",
};

export function people(): string[] {
  return Object.entries(GROUPS).map(([name, users]) => group(name, users));
}
