apiVersion: v1
kind: Secret
metadata:
    name: api
stringData:
    token: ENC[AES256_GCM,data:DSuhbNp+JQ==,iv:1g8ynMWRgzV0pqgTq/S72M4aDTMV27EFgpqRoxIaLb8=,tag:3OlFJXP3TzkHORioaBaIaw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBWVVZ0T3VzM3U2YXJpbERJ
            THMyVEQxMzlPSktNMmRORUptbFdOejVFN1VJCkZzT2RLRm90akRFVmRDTjYxVzI1
            YkdXaUI3aHNsWis0RzcrL1hWck03TFkKLS0tIHpDRU83d3d4cjFjSFJnZUxuZXlK
            NmJ2dlVWclVuWnJTN1lhenF5cHVQNUkKkZPdkcReBiT/CK+ZLDT4pib/zrxl5kKJ
            E6+TJ+hJ/dBbU1Z6WQSpHU/OzikeKABL/fbhBK0R16Wf12pkV8G5aw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gc4t9hs037zx56ft6z65nsxh6rx2prkcrq4dvu4rw8gj7jm2q57qwz97mz
    encrypted_regex: ^(data|stringData)$
    lastmodified: "2027-01-09T02:56:23Z"
    mac: ENC[AES256_GCM,data:LbytyjH4sU3THRBnHeTc8DtwikUEGDDTl6y1nvvtbUSishbqcq8VEBCKu8H1va1KVxxFEqPDsUC9LnhtdGzGf0JDPv3I0SDJ5ekqT+ZOsXk8lJYpvO4Gcb0JYiy6YqUccv5Cd7L7guAFlm3FBcLx4eXG/nh+z1jVonQNZT0J25g=,iv:YQRBPj+rzMKM36/0wg8fw7FMYfnET1WwaPhBrRtxtHs=,tag:xfZLqe83LfjTz3bFMB+GiA==,type:str]
    version: 3.13.1
