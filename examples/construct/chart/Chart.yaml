apiVersion: v2
name: broker
version: 1.0.0
