username: ENC[AES256_GCM,data:9BP5,iv:0P8Rsp1+8KD8pHSpIbJItyRbN9aXmOmfmS0pIGUsBW0=,tag:c+O0pYpUD0XeWekcJn84CQ==,type:str]
password: ENC[AES256_GCM,data:Fp8k+RufhA==,iv:1nC7QkNYncRcr/pjmFlFHgn4UZlfB2GZclhU6j7Wy2A=,tag:lj1JbC+dcfkiVosLg9op8g==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBYREtNN0hSSkVsZ3h4KzFs
            L2lyWEE1aGx5ci9lNWFzRG9GdTBGQnkwVVJRCmlINU9IVEZBT3N2R1huVDMxQlNG
            eGtTdlhvTTYwYU40b0pnbXJkTTY0SG8KLS0tIEorcWhReU9HYzhRNDhINER0N1lR
            dDBzb0xYQWwvbXlHWW0zbjNzY2pBVWMKc9UCXMty3BvjiaWzLdfEalEUd5xvazOh
            uHhzCZMQAnxuXF4imAuQfR9eD6kVXgxqBj6jW/vneI9cBus0AS0EyA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gc4t9hs037zx56ft6z65nsxh6rx2prkcrq4dvu4rw8gj7jm2q57qwz97mz
    lastmodified: "2027-01-09T02:56:23Z"
    mac: ENC[AES256_GCM,data:Gni9TQgMMQm/KDqYEtZZHLoYwbr36gbU1lMvEn0Pz/bLWfgkLZGv/LuH8YMwGVPBj9pyxja3+a/yAewwojW4crmMyIXtXTnVteykSizS2rK9SLwO+GLnoUR+QtFHBunPS21K8LBc9M7roER2cZbQuPFPw7tott90PGSuoGKYbwQ=,iv:uzVloXWmyOiAO3Zoy+IkzeSzwZ9kONYvkxWg2BLhILs=,tag:XcK3zXAhvKAOlZR8wjOSCQ==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
