apiVersion: v2
name: flux2
version: 2.18.3
