# The least that a plan needs. The guards can check which packages are deployed, but not their values or objects.
# Replace plan-job with the user that plans. As a user, a service account is system:serviceaccount:NAMESPACE:NAME.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tapguard-records
  namespace: zarf
rules:
  # Zarf's records of packages. This also shows Zarf's own credentials, in the Secret zarf-state.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tapguard-records
  namespace: zarf
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tapguard-records}
subjects:
  - {kind: User, name: plan-job}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tapguard-records
rules:
  # tf tells clusters apart by this namespace's UID.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  # The provider lists these before each read, to see that the cluster is up. Without them it waits for five minutes.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tapguard-records
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tapguard-records}
subjects:
  - {kind: User, name: plan-job}
