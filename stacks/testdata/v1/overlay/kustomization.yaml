namePrefix: edge-
resources:
- account.yaml
configMapGenerator:
- name: settings
  envs: [settings.env]
