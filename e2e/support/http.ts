import http from "node:http";
import { text } from "node:stream/consumers";

/** Unlike fetch, it sends any header as it is given. */
export function send(url, { method = "GET", headers = {}, body } = {}) {
  return new Promise((resolve, reject) => {
    const request = http.request(url, { method, headers, agent: false }, async (response) => {
      const content = await text(response);
      resolve({
        status: response.statusCode,
        headers: response.headers,
        text: content,
        json: () => JSON.parse(content),
      });
    });
    request.on("error", reject).end(body);
  });
}

/** Parameters as a query string: a list is repeated, and what is undefined is left out. */
export const queryOf = (params) =>
  new URLSearchParams(
    Object.entries(params).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, String(each)])),
  ).toString();
