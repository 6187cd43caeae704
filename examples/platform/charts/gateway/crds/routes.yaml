apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.gateway.example.com
spec:
  group: gateway.example.com
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [host, service]
            properties:
              host: {type: string}
              service: {type: string}
              port: {type: integer, default: 80, minimum: 1, maximum: 65535}
