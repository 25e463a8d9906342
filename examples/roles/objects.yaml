# Apply this beside records.yaml, and the guards can read Helm's releases, the live objects, and what templates look up.
# Replace plan-job with the user that plans.
#
# Helm keeps releases in Secrets, so this role shows every Secret. Give it only to a job that you trust with them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tapguard-objects
rules:
  # These are named one by one, because "*" would include pods/exec and nodes/proxy.
  - apiGroups: [""]
    resources: [configmaps, endpoints, limitranges, namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods, resourcequotas, secrets, serviceaccounts, services]
    verbs: [get, list]
  # Add the groups of your custom resources. An object of any other group is left for the apply to check.
  - apiGroups: [admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io, apps, autoscaling, batch, networking.k8s.io, policy, rbac.authorization.k8s.io, scheduling.k8s.io, storage.k8s.io]
    resources: ["*"]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tapguard-objects
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tapguard-objects}
subjects:
  - {kind: User, name: plan-job}
