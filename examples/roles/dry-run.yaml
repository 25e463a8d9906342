# Apply this beside records.yaml and objects.yaml, and a plan makes the dry run too.
# Replace plan-job with the user that plans, in the binding and in the policy: without the policy, that user could write.
#
# RBAC cannot tell a dry run from a write. So the role allows writes, and the policy refuses each that is no dry run.
# The policy needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tapguard-dry-run
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"]}
  matchConditions:
    - {name: planner, expression: "request.userInfo.username == 'plan-job'"}
  validations:
    - {expression: "request.dryRun == true", message: this account may only make dry runs}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tapguard-dry-run
spec:
  policyName: tapguard-dry-run
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tapguard-dry-run
rules:
  # These are named one by one, because "*" would include serviceaccounts/token and nodes/proxy.
  - apiGroups: [""]
    resources: [configmaps, endpoints, limitranges, persistentvolumeclaims, persistentvolumes, pods, resourcequotas, secrets, serviceaccounts, services]
    verbs: [create, patch]
  # Add the groups of your custom resources. The dry run of any other object is left to the apply.
  # Never add admissionregistration.k8s.io or "*": no policy can stop a write to a policy.
  - apiGroups: [apiextensions.k8s.io, apps, autoscaling, batch, networking.k8s.io, policy, rbac.authorization.k8s.io, scheduling.k8s.io, storage.k8s.io]
    resources: ["*"]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tapguard-dry-run
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tapguard-dry-run}
subjects:
  - {kind: User, name: plan-job}
