# Resources for definition.yaml, each with all that synthesis says of it. The API server must agree on which are good.
- fault: ""
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood}}
- fault: ""
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: gas, flue: tall, shelves: 3, weight: 2, lit: true, note: null, serviced: '2026-01-02T03:04:05Z'}}
- fault: ""
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, weight: 2.5, port: http, extra: {any: [{thing: 1}]}, modes: [bake, grill], door: {kind: slide, rail: a}}}
- fault: ""
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, port: 80, timers: {a.b: {minutes: 5}}, trays: [{name: a}, {name: b, low: 9}]}}
- fault: ""
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, manual: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}}}
- fault: "unknown field spec.shelfs; did you mean shelves?"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, shelfs: 2}}
- fault: "unknown field spec.timers.a.b.minuets; did you mean minutes?"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, timers: {a.b: {minutes: 1, minuets: 5}}}}
- fault: "unknown field spec.trays[1].hihg; did you mean high?"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, trays: [{name: a}, {name: b, hihg: 1}]}}
- fault: "spec.fuel is required"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {shelves: 2}}
- fault: "spec.trays[0].name is required"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, trays: [{low: 1}]}}
- fault: "spec.shelves must be a whole number, not a string"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, shelves: '2'}}
- fault: "spec.shelves must be a whole number, not a decimal"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, shelves: 1.5}}
- fault: "spec.flue must be a string, not a number; quote it"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, flue: 5}}
- fault: "spec.lit must be true or false, not a string"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, lit: 'true'}}
- fault: "spec.modes must be a list, not a map"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, modes: {a: b}}}
- fault: "spec.modes[0] must be a string, not null"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, modes: [null]}}
- fault: "spec.port must be a whole number or a string, not true or false"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, port: true}}
- fault: "spec.fuel must be one of gas, wood, electric; did you mean wood?"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: Wood}}
- fault: "spec.shelves must be greater than or equal to 1"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, shelves: 0}}
- fault: ""
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, shelves: 3000000000}}
- fault: "spec.flue must match '^[a-z]+$'"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, flue: Tall}}
- fault: "spec.flue must be at most 8 chars long"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, flue: abcdefghi}}
- fault: "spec.modes must have at most 3 items"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, modes: [a, b, c, d]}}
- fault: "spec.serviced is not a valid date-time"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, serviced: yesterday}}
- fault: "spec.modes[1] repeats an earlier item"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, modes: [bake, bake]}}
- fault: "spec.trays[1] repeats an earlier item's name"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, trays: [{name: a}, {name: a, low: 1}]}}
- fault: "spec.door must validate one and only one schema (oneOf). Found 2 valid alternatives"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, door: {hinge: a, rail: b}}}
- fault: "spec.manual.kind is required"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, manual: {apiVersion: v1}}}
- fault: "spec.flue: gas needs a flue"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: gas}}
- fault: "spec: failed rule: self.shelves <= 3 || self.fuel == 'wood'"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: electric, shelves: 4}}
- fault: "spec.trays[0]: low is above high"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, trays: [{name: a, low: 300}]}}
- fault: "spec.timers.a.b: too long"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, timers: {a.b: {minutes: 100}}}}
- fault: "spec.password: (hidden) is too short"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood, password: hunter2}}
- fault: "spec is required"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: a}}
- fault: "cold is no name for an oven"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: cold},
    spec: {fuel: wood}}
- fault: "metadata.name: \"Hot\" is not a valid name; use lower-case letters, digits, '-' and '.'"
  oven: {apiVersion: example.com/v1, kind: Oven, metadata: {name: Hot},
    spec: {fuel: wood}}
- fault: "its CRD (definition.yaml:1) does not serve version v1beta1; it serves v1"
  oven: {apiVersion: example.com/v1beta1, kind: Oven, metadata: {name: a},
    spec: {fuel: wood}}
- fault: "its CRD (definition.yaml:1) has no version v2; it serves v1"
  oven: {apiVersion: example.com/v2, kind: Oven, metadata: {name: a},
    spec: {fuel: wood}}
