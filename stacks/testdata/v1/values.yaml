replicas: 2
image:
  tag: "1.10"
