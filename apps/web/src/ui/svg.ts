/** For pictures that are saved as files. They are always in the light theme. */
import { escapeMarkup } from "@rolegraph/reports";

export const INK = "#181c25";
export const MUTED = "#596273";
export const LINE = "#c5cbd5";
export const ACCENT = "#4f46e5";
export const WARN = "#8f5200";

export function svgText(x: number, y: number, content: string, size: number, fill: string, weight = 400): string {
  return `<text x="${x}" y="${y}" font-size="${size}" font-weight="${weight}" fill="${fill}">${escapeMarkup(content)}</text>`;
}

export function svgDocument(width: number, height: number, parts: readonly string[]): string {
  const background = `<rect width="${width}" height="${height}" fill="#f6f7f9"/>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Inter, Helvetica, Arial, sans-serif">\n${[background, ...parts].join("\n")}\n</svg>\n`;
}

export async function toPng(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * 2, image.height * 2);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
