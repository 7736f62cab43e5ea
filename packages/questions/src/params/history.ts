import { identityParams, optional } from "./common.ts";

export const historyParams = {
  ...identityParams,
  namespace: optional,
  verb: optional,
  resource: optional,
  subresource: optional,
  since: optional,
  until: optional,
};
