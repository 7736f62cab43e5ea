/** What the fields of answers mean, for the reference. */

/** The types that several answers share, each known by its fields. Of several shapes, the fullest is shown. */
export const TYPES: Readonly<Record<string, readonly string[]>> = {
  Ref: [
    "kind name namespace",
    "kind name namespace authorizer",
    "kind name namespace authorizer source",
    "kind name namespace authorizer pattern",
    "kind name namespace authorizer pattern source",
  ],
  Place: ["file line", "file line via"],
  PolicyRule: ["apiGroups resources resourceNames nonResourceURLs verbs"],
  Identity: ["user groups"],
  ResourceRequest: ["verb group resource subresource name namespace"],
  UrlRequest: ["verb path"],
  Grant: ["subject binding role chains moreChains origin rule"],
  Step: ["rule action namespace gives object condition operator grants"],
  Gap: ["type resource group readIn reason source hint digest names roles change"],
  Problem: ["code severity message source object field"],
  NearMiss: ["cause message object source"],
  Membership: ["user group source"],
  AccessPolicy: ["name namespaces"],
  Workload: ["kind name namespace source derivedFrom serviceAccount noToken ownToken hook ignore images operators"],
  RoleSummary: ["kind name namespace authorizer aggregated builtIn ruleCount feederCount"],
  Finding: ["rule severity object message file line fix effect"],
  Effect: ["gains losses sentence"],
  Risk: [
    "rule severity subject namespace title message why condition cis repair cause subjects subjectCount workloads grants",
  ],
  Escalation: ["subject target title summary severity length steps subjects subjectCount"],
  ChokePoint: ["object index rule action count indirect subjects"],
  BaselineEntry: ["id severity named names steps conditional reason owner expires"],
  Violation: ["check subject message request grants namespaces steps goal cut nearMisses"],
  AuditLog: ["from to requests skipped ignored cutOff lacksReads"],
};

/** A line is `[QUESTION OR TYPE ]FIELD: MEANING`. FIELD may have the fields above it in front, with dots. */
const MEANINGS = `
partial: Something that could change the answer was not read.
unread: The gaps that could change the answer.
closedGaps: How many gaps rolegraph.yaml closes.
unchangedGaps: How many gaps are the same before and after the change.
items: The results of this page.
total: How many results all pages have.
offset: How many results come before this page.
notes: Remarks for people.
message: The result as a sentence.
sentence: A summary for people.
title: A short name for people.
kind: The object's kind.
name: Its name.
namespace: The namespace. Absent for cluster-wide.
namespaces: The namespaces. Absent for cluster-wide.
namespaceCount: How many namespaces there are in all.
authorizer: Set if this stands for a grant of a cloud or of OpenShift, and is no Kubernetes object.
pattern: The pattern of namespaces by which a cloud's grant counts here.
source: Where it is written.
derivedFrom: The object from which this one was worked out.
labels: The object's labels.
builtIn: It comes with Kubernetes.
severity: How serious it is.
counts: How many results there are of each severity.
verdict: The verdict. With failOn, that of the gate.
subject: The user, group or service account.
subjects: The subjects, or the first few of them.
subjectCount: How many subjects there are in all.
user: The user's name.
groups: The groups that the user is in.
identity: The user and groups that were judged, with those that the API server adds.
superuser: The subject is in system:masters, which may do anything.
members: For a group: its known members.
memberCount: How many subjects there are in all.
membersUnknown: No list tells this group's members.
unlisted: A binding names this user, and no member list does.
memberships: Where the member lists put the user in a group.
accessPolicies: What a cloud gives the user outside RBAC.
outsideRbac: The holders of a cloud's role that could not be judged.
outsideRbac.policy: The role, and where it applies.
object: The object that it is about.
role: The role.
roles: The roles.
rule: The rule.
rules: The rules.
index: The rule's position in its role, from 0.
binding: The binding.
bindings: The bindings.
bindingCount: How many bindings there are.
clusterWide: A ClusterRoleBinding names the subject.
chains: Each way from the role over its feeders to the rule, as the names of ClusterRoles.
standing: Whether the rule is written in the role, an aggregate's own rule that is kept, stored in the cluster, or uncertain in a cycle.
aggregated: The role has an aggregationRule.
ruleCount: How many rules the role has after aggregation.
feederCount: How many ClusterRoles feed the role.
feeders: The ClusterRoles that are selected.
workloads: The workloads that run as the subject.
exists: The service account was among the objects. Absent if accounts could not be read.
grants: The proof: each binding, role and rule that allows it.
request: The request.
verb: The verb.
group: The API group. Empty for the core group.
resource: The resource.
subresource: The subresource.
url: The URL, for a row that is about no resource.
allowed: The request is allowed.
gaps: What could not be read.
nearMisses: For a refused request: what nearly allows it.
problems: What is wrong with the input.
steps: The steps of the escalation path.
condition: What must also be true, and RBAC cannot show.
closedBy: The setting that closes this way.
action: What the subject can do, in words.
allows: What the access allows, in words.
powers: What is dangerous about the access, each in words that follow "can".
gained: The permissions that are gained.
lost: The permissions that are lost.
effect: Who gains and who loses by the fix.
yaml: The manifests.
commands: kubectl commands to run, in this order.
log: What the audit log covers.
from: The start of the time that is covered.
to: The end of that time.
manager: The field manager that wrote the object last.
podSecurity: The Pod Security level that is enforced. Empty for none, and absent if the Namespace was not read.
reason: The cause, for people.
text: The text.
id: Identifies it.
count: How many there are.
holders: The first few subjects that have it.
holderCount: How many subjects have it.
owner: Who answers for the acceptance.
expires: The last day, in UTC, on which the acceptance counts.
requests: How many requests were allowed.
denied: How many requests were refused.
summary name: The source's name, such as its context.
takenAt: When the source was read.
slice: For a link that holds one view only: that view.
defaults: The Kubernetes version whose default roles lie under the objects.
summary counts: How many objects the source has.
counts.roles: Roles and ClusterRoles.
counts.aggregated: Aggregated ClusterRoles.
counts.bindings: RoleBindings and ClusterRoleBindings.
counts.serviceAccounts: Service accounts.
counts.workloads: Workloads.
hasSnapshot: A snapshot file was among the manifests.
summary members: Present if there are member lists.
members.users: How many users they name.
members.groups: How many groups they name.
members.cloudGrants: How many grants a cloud's export has.
members.readings: What was taken from each file, and what was ignored.
missingExport: Present if the cluster is a cloud's, and that cloud's export is missing.
missingExport.cloud: The cloud.
missingExport.command: The command that makes the export.
focus: The role that a newcomer most likely wants to see.
mend: The YAML of a ClusterRole that would close the gaps.
summary read: The kinds that were read.
summary ignored: The kinds that were ignored.
problemCount: How many problems there are in all.
changeProblems: What is wrong with the proposed change.
inputs path: The file or folder.
inputs state: What became of it.
inputs counts: How many paths there are in each state.
counts.read: Paths that were read.
counts.unread: Paths that were not read, and could grant access.
counts.ignored: Paths that were ignored for a reason.
selectors: The role's clusterRoleSelectors.
matchLabels: The labels that a feeder must have.
matchExpressions: Further requirements on a feeder's labels.
matchExpressions.key: The label.
matchExpressions.operator: How the label is compared.
matchExpressions.values: What it is compared with.
role-list builtIn: How many of the roles come with Kubernetes.
origins: The roles in which the rule is written.
given: With feeder: whether only that feeder gives the rule, or others too.
role-rules only: How many rules only that feeder gives.
shared: How many of that feeder's rules others give too.
aggregation aggregates: The role, and each aggregated role that feeds it, nearest first.
depth: How many steps of aggregation away it is.
inCycle: The role feeds itself by way of others.
requirements: What the selector requires. All must hold.
selectors.added: The feeders that the change adds.
selectors.removed: The feeders that the change takes away.
selectors.nearMisses: Roles that seem meant to be selected, and are not.
aggregation items: Every role that aggregates names.
feeds: The aggregated roles that get this role's rules.
feeds.via: The role through which it gets them.
bound: Who is bound to the role.
feeder: The ClusterRole that hands on the operator's power.
operator-feeders aggregates: Those of edit and admin that it feeds.
operator: The operator.
account: The operator's service account, if that is known.
subjects builtIn: How many subjects only Kubernetes' own bindings name.
subjects items.builtIn: Only Kubernetes' own bindings name the subject.
scopes: The namespaces in which the subject is bound, with equal ones together.
unbound: The given names that no binding has.
meant: What was likely meant.
roleState: Whether the binding's role was found.
clusterScoped: The resource is in no namespace.
access verbs: The verbs that are allowed.
verbs.state: How the verb is allowed.
verbs.names: The objects to which the verb is limited.
verbs.local: A RoleBinding of this namespace gives it.
access from: The roles in which the row's rules are written.
proof verdict: Unknown, if nothing allows the request and something was not read.
can-i verdict: Unknown, if nothing allows the request and something was not read.
proof limited: The grants that allow the request for other names only.
through: The group through which the person has the access.
who-can members: For a group: how many members are known, in words.
who-can items.builtIn: Only Kubernetes' own bindings allow it.
who-can builtIn: How many of the subjects only Kubernetes' own bindings allow.
who-can limited: Subjects who may make the request for other names only.
names: The names of the objects.
who-can counts: How many subjects there are of each sort, before any filter.
counts.allowed: Those who may make the request.
counts.limited: Those who may for other names.
counts.indirect: Those who get there by escalation.
equivalents: Other verbs that reach the same end, and who has them.
routes: The bindings and roles that give it, in words.
runsAs: For a workload: its service account.
why-not verdict: Whether the candidate feeds the role, as a sentence.
why-not items: One entry for each of the role's selectors.
matches: The selector matches the candidate.
holds: The candidate meets this requirement.
gainers: How many subjects gain something.
losers: How many subjects lose something.
hints: New findings on aggregation, which make the change give less than was meant.
addedFeeders: The feeders that the role gets.
removedFeeders: The feeders that the role loses.
outcomes: What becomes of each object of the change.
outcome: What becomes of the object.
diff-groups members: The first few subjects with this very change.
gainedBy: The bindings and roles through which the subject gains.
lostBy: Those through which the subject loses.
compare items: The two sides.
compare only: What this side alone allows.
both: What both sides allow.
can-apply verdict: Whether the API server would accept it.
can-apply allowed: The API server would accept it.
can-apply items.partial: Something unread could change this object's verdict.
reasons: Why it would be refused.
can-apply missing: The permissions that the writer lacks.
namesNothing: Those of the missing resources that do not exist.
spareVerbs: Missing verbs that their resource does not have.
trimmed: The role's YAML without what the writer does not hold.
grant: YAML that gives the writer what is missing.
namespaceAdmin: The admin of the namespace may apply the change.
explain text: The message, without the log around it.
explain items.kind: What sort of refusal it is.
explanation: What the message means.
explain rules: The permissions that are needed.
namespaceUnknown: Nothing names the namespace, so it is a guess.
explain verdict: Whether the request is allowed now.
diagnoses: The causes that were found.
cause: The sort of cause.
fix: What to do about it.
omitted: How many denials are beyond the limit.
risks builtIn: How many results of Kubernetes' own bindings are left out.
escalations builtIn: How many results of Kubernetes' own bindings are left out.
triage builtIn: How many results of Kubernetes' own bindings are left out.
inherited: How many cluster-wide results of other subjects also apply in the chosen namespaces.
accepted: How many results the baseline accepts.
worse: How many accepted results have become worse.
expired: How many acceptances have expired.
returned: The acceptances that no longer count.
returned.status: Why it no longer counts.
entry: The baseline's entry.
stale: The baseline's entries that no result needs.
entries: On request: the baseline entry of every result.
targets: The targets, and how many subjects reach each.
chokePoints: The bindings and rules whose removal leaves the most subjects without a path.
chokePointsComplete: False if there were too many candidates to try each.
opened: What the change opens or makes worse.
closed: What the change closes.
risks: The risks.
paths: The escalation paths.
side: Whether access is gained or lost.
diff-causes object: The changed object that causes it.
diff-causes members: The first few subjects that it affects.
checks: The verdict on each check.
description: Why the check exists.
checks.verdict: The check's verdict.
violations: How many subjects violate the check.
checks.added: How many violations the change brings.
checks.ended: How many it ends.
gate items: What was found, by cause.
fails: This fails the gate.
folder: The folder in which it shows when that is judged alone.
loosened: How the change loosens the policy file, the baseline or rolegraph.yaml.
check: The check's name.
invalid: The objects of the change that the API server would refuse.
approved: A reviewer has approved the change.
starting-policy text: The policy file.
derive items: The ways in which a holder can still get what was left out.
derive items.rule: The name of the risk.
resources: The resources.
triage key: Identifies the group of subjects.
triage type: Why these subjects are together.
riskCount: How many risks there are.
pathCount: How many escalation paths there are.
triage rules: The names of the risks.
triage members: For a group: how many members are known, in words.
triage risks: The baseline's counts for risks.
triage paths: The baseline's counts for escalation paths.
fix items: The edits.
fix items.kind: The sort of edit.
skipped: The edit was left out on request.
objects: The first few objects that the edit changes.
objectCount: How many objects it changes.
closes: What is closed, and for whom.
goal: The target or the check.
closes.outcome: What the subjects can no longer do, in words.
caveats: What the edit may stop, and Rolegraph cannot see.
refused: With an audit log: the logged requests that the edit would have refused.
remaining: The ways that stay open.
remaining.items.type: Why it stays.
reachedBy: Who can still take this account.
stuck: How many of the remaining ways are neither an add-on's nor an administrator's.
minimal: No edit can be left out.
operations: On request: the edits as operations on objects.
op: The operation. Its other fields depend on that.
undo: The commands that take the edits back.
control: The control's number in the CIS benchmark.
controls status: Its result.
task: What a person must check.
acceptances: What the baseline accepts under this control.
nodes: The nodes that are drawn.
nodes.type: What sort of node it is.
label: The text that is shown.
detail: A second line of text.
folded: How many alike nodes this one stands for.
hidden: How many of its neighbours are not drawn.
edges: The edges that are drawn.
edges.from: The id of the node at its start.
edges.to: The id of the node at its end.
step: The escalation step that the edge stands for.
access-graph paths: How many paths the graph stands for.
access-graph cutOff: The target that the choke points are about.
direct: A binding names the person, and not only a group.
risk: The worst risk.
access-review risks: The titles of the risks.
lastUse: With an audit log: the time of the last request that the role allows, or never.
access-review items.outsideRbac: The row is a cloud's role that could not be judged.
by: What the rows are ordered by.
hasMembers: The source has a member list.
people: How many people the review has.
access-review items.unlisted: A binding names this user, and no member list does.
access-review unlisted: The users whom a binding names and no member list does.
access-review items.membersUnknown: No list tells this group's members.
access-review membersUnknown: The groups whose members are unknown.
accountCount: How many service accounts it has.
workloadCount: How many workloads it has.
namespace holders: Those whom the namespace's own bindings give access.
namespace inherited: Those whom ClusterRoleBindings give access.
reachingIn: The accounts of other namespaces that are bound here.
reachingOut: What this namespace's accounts hold elsewhere.
namespace members: For a group: how many members are known, in words.
level: Whether the subject reads, changes or administers the namespace.
unknown: A role could not be read, so the subject may have more.
roleCount: How many roles the subject has there.
accounts: The namespace's service accounts.
drift state: How the object differs.
drift gained: What the object gives in the cluster beyond its declaration.
drift lost: What it lacks in the cluster.
drift counts: How many objects there are in each state.
counts.changed: Objects that differ.
counts.missing: Objects that the cluster lacks.
counts.unmanaged: Objects that the manifests lack.
counts.inSync: Objects that agree.
counts.unknown: Objects that could not be compared.
version: The cluster's Kubernetes version.
risks.rule: The name of the risk.
profile risks.subjects: How many subjects have it.
pathsToAdmin: How many subjects can become cluster-admin.
digest: A hash of the content, which is equal where the content is.
hasRole: The cluster has the role.
loggedGroups: The groups that the log has for the user.
usage yaml: Roles and bindings that allow what was used.
usage kept: Permissions that stay although the log does not show them.
used: The verbs that the log shows.
usage items.kept: The verbs that stay although the log does not show them.
unused: The other verbs.
breaks: The logged requests that would be refused.
breaks.through: What allowed the request before.
replayed: How many logged requests were judged.
unexplained: How many no known role allowed before, and so were not judged.
doubts: Why there may be more breaks.
history gaps: The times in which nothing was recorded.
timeline gaps: The times in which nothing was recorded.
gapCount: How many such times there are.
restarts: When the context came to point to another cluster.
time: When the change was recorded.
after: The last record before it, if a gap lies between them.
unreadRole: A role whose rules were not read was gained or lost.
causes: The objects that caused it.
change: What happened to the object.
history user: With an audit log: who wrote the object.
timeline user: With an audit log: who wrote the object.
previous: A time just before the change.
timeline members: The first few subjects that it affects.
earlier: The until of the next page.
Gap type: What sort of gap it is.
Gap resource: The list that could not be read, or input for a part of the input.
readIn: The namespaces in which the list could be read.
hint: The next step.
Gap names: What rolegraph.yaml can close it by.
Gap roles: The roles that its content names.
Gap change: How the change touches the gap.
code: The sort of problem.
field: The field that is at fault.
path: The path of a field in its object.
unquoted: Quotes would mend the value.
apiGroups: The API groups.
resourceNames: The objects to which the rule is limited.
nonResourceURLs: The URLs.
verbs: The verbs.
file: The file.
line: The line, from 1.
via: What deploys the object, such as a HelmRelease.
AccessPolicy namespaces: Names and patterns. Absent for the whole cluster.
serviceAccount: The account that its pods run as.
noToken: Its pods opt out of the account's token.
ownToken: Its pods ask for the token, or mount one themselves.
hook: Set if it is a hook of Helm or Argo CD.
events: When the hook runs.
weight: Its weight or sync wave.
ignore: The findings that its annotation silences.
images: The names of its images, without registry and tag.
operators: The operators that were recognised in it.
flags: The operator's flags that count.
container: The position of the operator's container.
Membership group: The group.
moreChains: There are more chains than are listed.
origin: The role in which the rule is written.
UrlRequest path: The URL's path.
ResourceRequest name: The object's name, if the request has one.
Step rule: The name of the risk.
gives: What the step gives, in words.
workload: The operator's workload.
Finding rule: The name of the lint rule.
Finding fix: The repair, where there is one right one.
edits: The edits of the object.
gains: Who gains.
losses: Who loses.
first: The first few subjects.
Risk rule: The name of the risk.
why: Why it matters.
cis: The control of the CIS benchmark.
repair: The narrowest repair.
Risk cause: The object that gives the most.
named: The result was limited to named objects.
BaselineEntry steps: How many steps the path had.
BaselineEntry reason: Why it was accepted.
conditional: The path had a condition.
target: Where the path leads.
summary: The path as a sentence.
length: How many steps it has.
ChokePoint action: The removal, in words.
ChokePoint count: How many subjects it leaves without a path.
indirect: How many of them do not hold the object themselves.
Violation request: A SubjectAccessReview spec that proves the violation.
resourceAttributes: The request, if it is for a resource.
nonResourceAttributes: The request, if it is for a URL.
Violation goal: For an indirect violation: the check's request at the end of the path.
cut: The fewest edits that end the violation.
AuditLog requests: How many requests the log has.
AuditLog skipped: How many records could not be read.
AuditLog ignored: How many records were of other logs.
AuditLog cutOff: The signs that the export is not the whole log.
lacksReads: The log has no get, list or watch.
`;

export const FIELDS: ReadonlyMap<string, string> = new Map(
  MEANINGS.trim()
    .split("\n")
    .map((line) => [line.slice(0, line.indexOf(": ")), line.slice(line.indexOf(": ") + 2)]),
);
