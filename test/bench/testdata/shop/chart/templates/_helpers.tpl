{{- define "shop.selector" -}}
app.kubernetes.io/name: {{ .name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "shop.metadata" -}}
name: {{ .name }}
labels:
  {{- include "shop.selector" . | nindent 2 }}
  helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | trunc 63 }}
annotations:
  example.com/build: {{ .Values.tag | quote }}
{{- end }}
