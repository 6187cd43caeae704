# An SQS queue that the cluster makes for itself. Its URL lands in a Secret that a Deployment reads.
stacks:
  dev:
    cluster: {context: kind-dev}
    terraformOperator: {}
    secrets:
      mycreds:
        namespace: demo
        data:
          AWS_ACCESS_KEY_ID: {variable: aws_access_key_id}
          AWS_SECRET_ACCESS_KEY: {variable: aws_secret_access_key}
    terraformRuns:
      queue:
        namespace: demo
        module: modules/sqs
        variables: {QUEUE_NAME: my-queue}
        env: {AWS_REGION: eu-west-1}
        credentialsSecret: mycreds
        outputsSecret: aws-sqs
        destroyOnDelete: true
    manifests:
      worker:
        sources: [worker.yaml]
