apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Oven, plural: ovens}
  versions:
  - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations:
        - {rule: "self.metadata.name != 'cold'", message: cold is no name for an oven}
        properties:
          status: {type: object, default: {}, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            required: [fuel, shelves]
            x-kubernetes-validations:
            - {rule: "self.fuel != 'gas' || has(self.flue)", message: gas needs a flue, fieldPath: .flue}
            - {rule: self.shelves <= 3 || self.fuel == 'wood'}
            - {rule: self.fuel == oldSelf.fuel, message: fuel is immutable}
            properties:
              fuel: {type: string, enum: [gas, wood, electric]}
              shelves: {type: integer, format: int32, minimum: 1, default: 1}
              flue: {type: string, pattern: "^[a-z]+$", maxLength: 8}
              weight: {type: number}
              lit: {type: boolean}
              note: {type: string, nullable: true}
              serviced: {type: string, format: date-time}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              manual: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              modes: {type: array, x-kubernetes-list-type: set, maxItems: 3, items: {type: string}}
              password:
                type: string
                maxLength: 40
                x-kubernetes-validations:
                - {rule: self.size() > 9, messageExpression: "self + ' is too short'"}
              timers:
                type: object
                maxProperties: 9
                additionalProperties:
                  type: object
                  properties: {minutes: {type: integer}}
                  x-kubernetes-validations: [{rule: self.minutes < 100, message: too long}]
              trays:
                type: array
                maxItems: 9
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, low: {type: integer, default: 0}, high: {type: integer, default: 250}}
                  x-kubernetes-validations: [{rule: self.low <= self.high, message: low is above high}]
              door:
                type: object
                properties: {kind: {type: string}, hinge: {type: string}, rail: {type: string}}
                oneOf:
                - {properties: {kind: {enum: [swing]}}, required: [hinge]}
                - {properties: {kind: {enum: [slide]}}, required: [rail]}
