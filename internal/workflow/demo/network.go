package demo

import (
	"fmt"

	"tronco/internal/value/calendar"
)

// organisation is the first reseller's sales network, since a day. Its members have no password, so none can log in.
func organisation(since calendar.Day) string {
	return fmt.Sprintf(`resellers:
  - slug: aurora
    network:
      members:
        - {email: diretoria@aurora.example, name: Diretoria comercial}
        - {email: capital@aurora.example, name: Gerência da capital}
        - {email: vendas1@aurora.example, name: Vendas 1}
        - {email: vendas2@aurora.example, name: Vendas 2}
      teams: [{code: capital, name: Capital}, {code: interior, name: Interior}]
      brokers: [{code: corretora-exemplo, name: Corretora Exemplo}]
      membership_teams:
        - {member: diretoria@aurora.example, team: capital, from: %[1]s}
        - {member: capital@aurora.example, team: capital, from: %[1]s}
        - {member: vendas1@aurora.example, team: capital, from: %[1]s}
        - {member: vendas2@aurora.example, team: interior, from: %[1]s}
      team_hierarchies:
        - {subordinate: capital@aurora.example, superior: diretoria@aurora.example, from: %[1]s}
        - {subordinate: vendas1@aurora.example, superior: capital@aurora.example, from: %[1]s}
        - {subordinate: vendas2@aurora.example, superior: diretoria@aurora.example, from: %[1]s}
      membership_portfolios: [{broker: corretora-exemplo, member: vendas1@aurora.example, from: %[1]s}]
`, since)
}
