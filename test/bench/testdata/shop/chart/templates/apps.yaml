{{- range $i := until (int .Values.apps) }}
{{- with dict "name" (printf "app-%d" $i) "Values" $.Values "Release" $.Release "Chart" $.Chart }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "shop.metadata" . | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata: {{- include "shop.metadata" . | nindent 2 }}
data:
  token: {{ sha256sum .name | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "shop.metadata" . | nindent 2 }}
data:
  settings.yaml: |
    build: {{ .Values.tag }}
    {{- toYaml .Values.settings | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "shop.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "shop.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "shop.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "shop.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "shop.selector" . | nindent 8 }}
      annotations:
        checksum/settings: {{ toYaml .Values.settings | sha256sum }}
    spec:
      serviceAccountName: {{ .name }}
      containers:
        - name: app
          image: {{ .Values.image }}:{{ .Values.tag }}
          ports:
            - {name: http, containerPort: {{ .Values.settings.server.port }}}
          envFrom:
            - secretRef: {name: {{ .name }}}
          readinessProbe:
            httpGet: {path: /ready, port: http}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: settings, mountPath: /etc/shop}
      volumes:
        - name: settings
          configMap: {name: {{ .name }}}
{{- end }}
{{- end }}
