domain: example.com
replicas: 1
