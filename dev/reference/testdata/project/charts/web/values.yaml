url: http://web
replicas: 1
password: example
