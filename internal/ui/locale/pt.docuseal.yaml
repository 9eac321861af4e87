"The signer declined to sign": "O signatário recusou-se a assinar"
