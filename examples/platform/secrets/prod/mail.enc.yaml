user: ENC[AES256_GCM,data:VxzVEw==,iv:TAHHiyPF6ZGSZZZO0UIT6LWQFiupN27+PmByprOuDS8=,tag:GiVTbbRzhZggId/8vh8hUA==,type:str]
password: ENC[AES256_GCM,data:79f6IeqZNw==,iv:mPGeZzJC7b0ph8xiHSymAu7+fmyifDAL9TVyvtwjbqg=,tag:GLWSHcDgHBD5k7KKwIiLdg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBMbjFNNDVScVYvNXBwdlhq
            Y0FQOEJUNWNlUmt0QUUzQlhFUzlzdmV2aUQ4CkM5bDkvZ1lXck9QdXFYUnpWNE5s
            UXRDalhmWDBhajBuRTh1YWdFcllTK0kKLS0tIE4yKzFvVzFjU015Z2p3ZWNSSHBV
            TmJTRnBPbFA3MkprZDJzeEYzaDE2V2cKZHYEM7FcuELW2zjfaSBDMeq+vSQN9ET7
            uWji3Zq7s4Od4khmK7Fa6OGiASDmhpiomEkGkGP0mD88yFZt4e0O9g==
            -----END AGE ENCRYPTED FILE-----
          recipient: age165jexjtpq8ugqhrlw3vv3489jg9586kgahwr6gsscyt38nyl8p9q8795xa
    lastmodified: "2027-01-09T03:05:28Z"
    mac: ENC[AES256_GCM,data:VGqJ9MuSec5JVlXI/xMf52HoQSAUgLobHzGa+DNkPiCYuwZKGoGnhzaKmpGOBt01AJb86eftYL7l65nPshC3KfTOJ99Fy+mSKzlE2UtC1mE/s+cNz628nzbpbCaxaNj551Ob8VAlHbURY8CFPXsd1ccrISO0uQUZMHxAzEM0dEs=,iv:SSoSADof2LZPn5sWxnSTQ2fQKXLMKyX8hLRzY86ddL0=,tag:lJXJOKQ9DeeYMe4BskHjog==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
