import type { RiskRule } from "../risk-rule.ts";
import { CHANGE, permission } from "../permission.ts";

const GROUP = "certificates.k8s.io";
const CREATE = permission("create", GROUP, "certificatesigningrequests");
const APPROVAL = permission(CHANGE, GROUP, "certificatesigningrequests/approval");
const SIGNERS = permission("approve", GROUP, "signers");

export const issueCertificates: RiskRule = {
  name: "issue-certificates",
  title: "Can issue itself a client certificate",
  why: "Creating and approving a request for the client signer gives a certificate in any name and group but system:masters, and it cannot be revoked.",
  cis: "5.1.11",
  severity: "error",
  narrower: "Limit approve with resourceNames to the subject's own signer.",
  permissions: [...SIGNERS, ...CREATE, ...APPROVAL],
  half: { permission: SIGNERS },
  steps(scope) {
    const signer = scope.heldForNames(SIGNERS, "kubernetes.io/kube-apiserver-client", "kubernetes.io/*");
    const [create, approval] = signer ? [scope.held(CREATE), scope.held(APPROVAL)] : [];
    if (!signer || !create || !approval) return [];
    return [
      {
        action: "request and approve a client certificate",
        needs: [signer, create, approval],
        to: [{ type: "anyone", groups: true }],
        condition: "The cluster runs a signer for client certificates.",
      },
    ];
  },
};
