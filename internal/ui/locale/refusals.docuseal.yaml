"no text in a contract that is signed at DocuSeal can have two opening braces in a row": ["Nenhum texto de um contrato assinado no DocuSeal pode ter duas chaves de abertura seguidas."]
