"Empty to keep the one that they have.": "Vazio para manter o superior atual."
"Manages": "É superior de"
"Reports to": "Responde a"
