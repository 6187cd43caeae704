apiVersion: v1
kind: Secret
metadata:
    name: payments
stringData:
    key: ENC[AES256_GCM,data:36HT5K2AuQ==,iv:7V94v5PU31w5K2leh+seZiw7oeY9ZfJJpJiyOW/9vUk=,tag:TPvly7jeS9veL95mc8olOQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBhenFySncrMDRLd3lRenR5
            RmZUVDFxRi9GSzdMVGxtaEpueVVzdU8zYUg4CldPM3BkTDFoNjBsQ0VzdmhMd0to
            TTc2aGJUdWFVQzZXOU5BWUVMVU5qQU0KLS0tIGxtYmZRVnJPdjVHVC9TczZHMFVJ
            OVMzR2dQZTk0bUJVM1BpWDFOWTVZVUEK+HkaF8hK/bLhv2r5t5Q3TLuhBigNISFP
            pPW4c94NrBJtDYZLZ56ZTyg6f11yfSG/hiZHTkCo1o7xsE8QdMG8QQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age165jexjtpq8ugqhrlw3vv3489jg9586kgahwr6gsscyt38nyl8p9q8795xa
    encrypted_regex: ^(data|stringData)$
    lastmodified: "2027-01-09T03:05:28Z"
    mac: ENC[AES256_GCM,data:Lc8BxImMa44nMUBiAnYLYi3E96uBtDrifCbywn+pQg67Oh9YstdYipGCjX0IKNBv5e3b8jhNrLl4qKP+52l7HCX+chW7PIBpDnlkYIbieNTpLVJOqZA1pHmfr3/YRzXxPOduvlUpEzIfcrIzUYFaIuHgr77osL0VEouQCp8/2BY=,iv:X+NVPoRVHkDK6q0GZj7edZeUtU20s7KTQNxZiYaEygU=,tag:/sqqHyGs5A0w0scV6vW1Fg==,type:str]
    version: 3.13.1
