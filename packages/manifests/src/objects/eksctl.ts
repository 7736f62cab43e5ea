/** Who eksctl's ClusterConfig lets into the cluster. */
import { AccessEntries } from "../members/eks.ts";
import { memberOfMapping } from "./aws-auth.ts";
import { type ObjectReader, sourceAt } from "./object-reader.ts";

export const readClusterConfig: ObjectReader = (object, reading) => {
  const entries = new AccessEntries();
  entries.add({ accessConfig: object.raw.accessConfig }, sourceAt(reading, ["accessConfig"]));
  const mapped = object.children("iamIdentityMappings").flatMap(({ raw, path }) => {
    const principal = typeof raw.account === "string" ? `arn:aws:iam::${raw.account}:*` : raw.arn;
    return memberOfMapping({ ...raw, rolearn: principal }, sourceAt(reading, path)) ?? [];
  });
  const list = entries.list();
  const name = `eksctl ${object.child("metadata").string("name")}`;
  return list || mapped.length > 0
    ? [
        {
          memberList: {
            kind: "MemberList",
            name,
            ...list,
            members: [...mapped, ...(list?.members ?? [])],
            source: reading.source,
          },
        },
      ]
    : [];
};
