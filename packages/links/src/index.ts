export {
  type Address,
  formatAddress,
  isLocalLink,
  MEMBERS_WITHHELD,
  parseAddress,
  PAYLOADS,
  SHORT_LINK_CHARS,
  standalonePage,
} from "./address.ts";
export { decodeChange, decodeLinkData, encodeChange, encodeLinkData } from "./link-data.ts";
export { faultOfAddress, formatPermalink, unknownParams } from "./permalink.ts";
export {
  mainQuestionOf,
  PANEL_PARAMS,
  paramsOf,
  SCREEN_NAMES,
  SOURCE_PARAMS,
  whoCanParams,
  type ParamName,
  type ScreenName,
  type ViewParams,
} from "./routes.ts";
export { sliceFor } from "./view-slice.ts";
export { linkToChange } from "./change-link.ts";
export { changeParamsOf, encodeCut, encodeMemberLists, linkDataOf, sharedRoleOf } from "./view-data.ts";
export { contentOfLink, parseView, withLinkSource } from "./view-link.ts";
