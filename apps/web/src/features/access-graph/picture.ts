/** The access graph as a picture of its own. */
import { partialWarning } from "@rolegraph/rbac";
import { ACCENT, INK, LINE, MUTED, svgDocument, svgText, WARN } from "../../ui/svg.ts";
import { type AccessAnswer, captionLines, LABEL_WIDTH, layOutAccess } from "./layout.ts";

export function accessSvg(answer: AccessAnswer): string {
  const { nodes, edges, ...size } = layOutAccess(answer);
  const warning = partialWarning(answer);
  const [width, height] = warning
    ? [Math.max(size.width, warning.length * 7 + 32), size.height + 24]
    : [size.width, size.height];
  return svgDocument(width, height, [
    `<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z" fill="${MUTED}"/></marker>`,
    ...edges.map(
      ({ edge, path }) =>
        `<path d="${path}" fill="none" stroke="${MUTED}" marker-end="url(#tip)"${edge.step?.condition ? ' stroke-dasharray="4 3"' : ""}/>`,
    ),
    ...edges
      .filter(({ isWritten }) => isWritten)
      .flatMap(({ edge, x, y }) => {
        const lines = edge.label.match(/\S.{0,13}(?=\s|$)|\S+/g) ?? [];
        const top = y - 6 * lines.length;
        return [
          `<rect x="${x - LABEL_WIDTH / 2}" y="${top}" width="${LABEL_WIDTH}" height="${12 * lines.length}" fill="#f6f7f9"/><g text-anchor="middle">`,
          ...lines.map((line, index) => svgText(x, top + 9 + 12 * index, line, 10.5, ACCENT)),
          "</g>",
        ];
      }),
    ...nodes.map(({ node: { type, label, detail, hidden }, x, y, width: own, height: tall, caption, isDocked }) => {
      const [fill, stroke] =
        type === "target" ? ["#fdecee", "#ba2230"] : type === "role" ? ["#eef0ff", LINE] : ["#fff", LINE];
      const box = `<rect x="1" y="1" width="${own - 2}" height="${tall - 2}" rx="8" fill="${fill}" stroke="${stroke}"/>`;
      const lines = isDocked
        ? [svgText(10, 16, label, 11, MUTED)]
        : [
            svgText(10, 19, label + (hidden ? ` (+${hidden})` : ""), 12, INK, 600),
            svgText(10, 34, detail, 11, MUTED),
            ...captionLines(caption).map((line, index) => svgText(10, 48 + 14 * index, line, 11, ACCENT)),
          ];
      // A nested svg cuts off what does not fit.
      return `<svg x="${x}" y="${y}" width="${own}" height="${tall}">${box}${lines.join("")}</svg>`;
    }),
    ...(warning ? [svgText(16, height - 14, warning, 12, WARN, 600)] : []),
  ]);
}
