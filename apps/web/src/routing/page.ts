/** What the page itself says, before the app has drawn anything. */

const meta = document.querySelector<HTMLMetaElement>('meta[name="rolegraph"]');

/** Set in a standalone HTML file: the link data, the first view, and the file's own text for making another file. */
export const EMBEDDED = meta && {
  data: meta.content,
  view: meta.dataset.view,
  html: `<!doctype html>\n${document.documentElement.outerHTML}`,
};

/** Lets the editor and the dialogs write styles under the server's content security policy. */
export const STYLE_NONCE = document.querySelector<HTMLMetaElement>('meta[property="csp-nonce"]')?.nonce ?? "";

/** Where links to this Rolegraph start. It has no query, which may hold a token. */
export function pageUrl(): string {
  return window.location.href.replace(/[?#].*/s, "");
}

// The dialogs' scroll lock looks for the nonce under this name.
Object.assign(window, { __webpack_nonce__: STYLE_NONCE });
if (EMBEDDED?.view && window.location.hash === "") window.history.replaceState(null, "", EMBEDDED.view);
