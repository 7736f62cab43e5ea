export {
  type Address,
  formatAddress,
  isLocalLink,
  MEMBERS_WITHHELD,
  parseAddress,
  PAYLOADS,
  SHORT_LINK_CHARS,
  standalonePage,
  withLinkSource,
} from "./address.ts";
export { decodeChange, decodeLinkData, encodeChange, encodeLinkData } from "./link-data.ts";
export { faultOfAddress, formatPermalink, unknownParams } from "./permalink.ts";
export {
  mainQuestionOf,
  PANEL_PARAMS,
  paramsOf,
  showsChange,
  SOURCE_PARAMS,
  whoCanParams,
  type ParamName,
  type ScreenName,
  type ViewParams,
} from "./routes.ts";
export { sliceFor } from "./view-slice.ts";
export { linkToChange } from "./change-link.ts";
export { encodeDeletion, linkDataOf } from "./view-data.ts";
export { type Sender, type SharedView, shareView } from "./shared-view.ts";
export { contentOfLink, parseView } from "./view-link.ts";
