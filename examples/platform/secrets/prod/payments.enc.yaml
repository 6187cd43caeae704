apiVersion: v1
kind: Secret
metadata:
    name: payments
stringData:
    key: ENC[AES256_GCM,data:x250g6mXPA==,iv:JenAzUW3lN47AhzUhHIrbZVgM7K3SEAXdgmr/PYkjTc=,tag:mE/vhrhSTVFA+CXhO5qLew==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBVY1k4eElQQWM3SnhiK2Zh
            MzRKVkM3RlNqSlF2akl1Ykkyem1ianpXc0M0CkdUdDRObzVwTmF4K2xod05pM0Y1
            dnN1aWV0cHBTbnVTQ0Y5eFhyMG9nQ0kKLS0tIFhCTE02MlQyMkcybFliNmltcGxo
            azduVEVXVk1Wamg3bHk5WEpvOGFHNU0KUuFNwcsDPMcNVIJuiibmFouYtTtLWsvJ
            sKDYv+Md60RmlYFEobSmrtwS5IGy1TaP9EVB7AegIML3hlMV1zwYfg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age165jexjtpq8ugqhrlw3vv3489jg9586kgahwr6gsscyt38nyl8p9q8795xa
    encrypted_regex: ^(data|stringData)$
    lastmodified: "2027-01-09T03:05:29Z"
    mac: ENC[AES256_GCM,data:MMkM0+ASSXojIfikgz4leV/IgNpQkZJ0DDiaI+H0WR2PNJOn2N72EtU0R561EYWxa04WxEKI/ZHwKgT7iNMRSLLJ5AMzDc21abEs1Wq+VbTMo59TjMeSoANl9rk33ZKQXVItdtmlCW2zPFrvKrpOwVkYXFELPW+a+IrRCxLM/gY=,iv:ux2aHbMY9pwHFYZzqYpYTkxcY+t8z/sH9qaP8kEn5+k=,tag:/JxxHvW1kgl5JrbVuq6x2A==,type:str]
    version: 3.13.1
