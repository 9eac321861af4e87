Owed on no invoice: Devido sem fatura
Money that was refunded and then also taken back. It is in the totals above, and nobody is sent a reminder of it.: Valores que foram devolvidos e depois também estornados. Estão nos totais acima, e ninguém recebe cobrança por eles.
