user: ENC[AES256_GCM,data:nw2L/g==,iv:mIIApbo27tYqf4Ul/mMpk7Cvx99IIGx+S+u2mSzDBqU=,tag:mF2sGYLGgd+vleoitwwoEA==,type:str]
password: ENC[AES256_GCM,data:Kz4r0KCcjQ==,iv:o2AzICq966UvQWXjtMfvvx3p4xZskgaAXkvDXPL/lh4=,tag:DDYGil0jHl9c0iN9wFnERg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBpeGdkVDlFTXpsMHBxbFY1
            SURhNEpYeEhrd1p0eDJVaW1lUEVWb1pyNFI4CjB4ZjRUNzF0YXFjOERuSUxlNlZl
            dnhPYzhSeE1kZ0VSRWZ6ZFo2VzhnZ2sKLS0tIE9XUi92RDBJSGMzKzNjd2I4VStE
            TTcwYThYaVE4eVlHQ2NJOVMxNFNmYTAKuEQQeUD4MrVWMKVGR5ouNiVMEbAMk1ay
            vx19MkCXIQ3ftyqcrMVY0nFrLVvUTSdYeqlexvOFeyxlapZ5ecHj+A==
            -----END AGE ENCRYPTED FILE-----
          recipient: age165jexjtpq8ugqhrlw3vv3489jg9586kgahwr6gsscyt38nyl8p9q8795xa
    lastmodified: "2027-01-09T03:05:28Z"
    mac: ENC[AES256_GCM,data:IHSyOaNz4HxvdzIJgqqhRhKae6ZERTXoS/A90heGeR4za4WlKpJCF+qfPdPWN9DwGUVcAALUvEqVZUIwMEkR1GrzbcD5Y6UJwrG8HfMl7HP01hJlgiCOi0mvd+Sr1QTZKKDfPtwijPbGx2ZrYpwvnL+sMMk72LqR3pPwvcIx6Yg=,iv:w17Vv2W4h75wZzyOn6Iiw0cEtG0+ClHPfYj3ykfXq+M=,tag:49BakHvUi4pMafShvRxlRw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
