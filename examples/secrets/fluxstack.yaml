# Secrets from variables, files and text. Set each variable with TF_VAR_name.
stacks:
  dev:
    cluster: {context: kind-dev}
    secrets:
      build-env:
        description: Mounted into build pods
        data:
          token: {variable: ci_token}
          config.json: {file: secrets/config.json}
          level: info
      settings:
        mapVariable: settings
      pull:
        registries:
          ghcr.io: {username: robot, password: {variable: ghcr_token}}
          registry.example.com: {username: ci, password: {variable: registry_password}}
      web:
        tls: {certificate: {variable: web_certificate}, key: {variable: web_key}}
  rancher:
    secrets:
      for-the-project:
        description: In every namespace of the project
        data: {token: {variable: ci_token}}
        rancherWithValuesInState: {apiURL: "https://rancher.example.com", projectID: "c-abcde:p-fghij"}
      for-the-cluster:
        namespace: ci
        data: {token: {variable: ci_token}}
        rancherWithValuesInState: {apiURL: "https://rancher.example.com", clusterID: c-abcde}
