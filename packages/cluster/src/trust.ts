/** The certificate authorities that kubectl trusts where a kubeconfig names none. Node by itself has only its own list. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import tls from "node:tls";
import { memoize, unique } from "@rolegraph/rbac";

/** Debian, Fedora, SUSE, RHEL, and Alpine or macOS. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

function orNothing<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const certificatesIn = (file: string): string[] =>
  orNothing(
    () => readFileSync(file, "latin1").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [],
  );

export const systemAuthorities = memoize((env: NodeJS.ProcessEnv): string[] => {
  const folders = env.SSL_CERT_DIR?.split(path.delimiter) ?? [];
  const files = [
    ...(env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : BUNDLES),
    ...folders.flatMap((folder) => orNothing(() => readdirSync(folder).map((name) => path.join(folder, name)))),
    env.NODE_EXTRA_CA_CERTS ?? [],
  ];
  // The keychain of macOS and the store of Windows, from Node 22.15.
  const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };
  return unique([
    ...files.flat().flatMap(certificatesIn),
    ...(getCACertificates?.("system") ?? []),
    ...tls.rootCertificates,
  ]);
});
