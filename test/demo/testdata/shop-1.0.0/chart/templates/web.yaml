apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/version: {{ .Chart.AppVersion }}}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: registry.example.com/shop:{{ .Chart.AppVersion }}
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: database}
          volumeMounts:
            - {name: uploads, mountPath: /uploads}
      volumes:
        - name: uploads
          persistentVolumeClaim: {claimName: uploads}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels: {app.kubernetes.io/version: {{ .Chart.AppVersion }}}
spec:
  selector: {app: web}
  ports:
    - port: 8080
