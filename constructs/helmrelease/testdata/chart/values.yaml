replicas: 2
enabled: yes
