import { testRule } from "../../testing/lint.ts";
import { awsAuthRolePath } from "./aws-auth-role-path.ts";

testRule(awsAuthRolePath, { finds: "warning on aws-auth", fixes: false }, [
  [
    "a user's ARN keeps its path",
    awsAuthRolePath.bad.replace("mapRoles", "mapUsers").replace("rolearn", "userarn").replace(":role/", ":user/"),
    [],
  ],
]);
