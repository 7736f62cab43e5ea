/** The API server's rules for names. Each returns what is wrong, or undefined. */

const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const WORD = /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/;
const WORD_RULE = 'at most 63 letters, digits, "-", "_" or ".", starting and ending with a letter or digit';

export type NameRule = (name: string) => string | undefined;

export const dnsLabel: NameRule = (name) =>
  name.length <= 63 && LABEL.test(name)
    ? undefined
    : 'must be at most 63 lower-case letters, digits or "-", starting and ending with a letter or digit';

export const dnsSubdomain: NameRule = (name) =>
  name.length <= 253 && (LABEL.test(name) || name.split(".").every((part) => LABEL.test(part)))
    ? undefined
    : 'must be at most 253 lower-case letters, digits, "-" or ".", starting and ending with a letter or digit';

export const pathSegment: NameRule = (name) =>
  name === "." || name === ".." || /[/%]/.test(name) ? 'may not be "." or "..", or contain "/" or "%"' : undefined;

export const labelKey: NameRule = (key) => {
  const slash = key.indexOf("/");
  const name = key.slice(slash + 1);
  const valid = (slash < 0 || !dnsSubdomain(key.slice(0, slash))) && name.length <= 63 && WORD.test(name);
  return valid ? undefined : `is not a valid key: an optional DNS name and "/", then ${WORD_RULE}`;
};

export const labelValueRule: NameRule = (value) =>
  value === "" || (value.length <= 63 && WORD.test(value)) ? undefined : `is not a valid label value: ${WORD_RULE}`;
