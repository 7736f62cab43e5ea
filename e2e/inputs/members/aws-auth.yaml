apiVersion: v1
kind: ConfigMap
metadata:
  name: aws-auth
  namespace: kube-system
data:
  mapRoles: |
    - rolearn: arn:aws:iam::111122223333:role/nodes
      username: system:node:{{EC2PrivateDNSName}}
      groups: [system:bootstrappers, system:nodes]
    - roleARN: arn:aws:iam::111122223333:role/sre
      username: "sso:{{SessionName}}"
      groups:
        - sre
    - rolearn: arn:aws:iam::111122223333:role/anybody
      username: {{SessionName}}
      groups: [developers]
  mapUsers: |
    - userarn: arn:aws:iam::111122223333:user/founder
      username: founder
      groups: [system:masters]
