apiVersion: v2
name: scanner
version: 1.0.0
