const KEY = "rolegraph.theme";

function remembered(): string | null {
  try {
    return window.localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

const chosen = remembered();
if (chosen) document.documentElement.dataset.theme = chosen;

/** Until the first toggle, the theme follows the system's. */
export function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : window.matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  try {
    window.localStorage.setItem(KEY, dataset.theme);
  } catch {
    // Without storage the choice lasts until the page is closed.
  }
}
