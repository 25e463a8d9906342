apiVersion: v2
name: hardened
version: 1.0.0
