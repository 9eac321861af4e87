package legacyimport

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// ERP is the old system's database at one moment.
type ERP interface {
	// Columns returns none for a table that is not there.
	Columns(ctx context.Context, table string) ([]string, error)
	// Rows come in the order of the first column. NULL is empty.
	Rows(ctx context.Context, table string, columns []string) ([][]string, error)
}

// ReadERP connects by the DSN in an environment variable.
type ReadERP func(ctx context.Context, variable string, read func(ERP) error) error

// The ERP's tables. A customer's address is a row of its own in reports, since it can fail alone.
const (
	projects      = "projetos_clientes"
	organisations = "organizacoes"
	addresses     = "organizacoes.endereco"
	trunks        = "projetos_clientes_tronco"
	logins        = "projetos_tronco_assinaturas_planos"
	dids          = "projetos_tronco_numeros"
	ports         = "projetos_tronco_portabilidade"
	cities        = "cidades"
	states        = "estados"
)

// roles has the usual names of the column for each role, of which the first that a table has is read.
type roles map[string]string

type layout struct {
	table string
	// The import goes on, with a warning, without an optional table that it cannot read.
	optional      bool
	needs, mayUse roles
}

var (
	lifetime = roles{"created": "created_at data_cadastro", "deleted": "deleted_at data_exclusao excluido deletado", "active": "ativo"}
	terms    = roles{"plan": "id_plano", "channels": "canais"}
	// One of the two is needed.
	owner = roles{"trunk": "id_tronco id_projeto_cliente_tronco", "customer": "id_cliente"}
)

func with(sets ...roles) roles {
	all := roles{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

var layouts = []layout{
	{table: projects, needs: roles{"id": "id", "name": "nome", "domain": "domain_sippulse"}, mayUse: roles{"due_day": "dia_vencimento", "blocked": "bloqueado"}},
	{
		table: organisations, needs: roles{"id": "id", "project": "id_projeto_cliente", "legal_name": "razao_social", "document": "cpf_cnpj"},
		mayUse: with(lifetime, roles{
			"trade_name": "nome_fantasia", "email": "email", "blocked": "bloqueio",
			"postal_code": "cep", "street": "endereco", "number": "numero", "complement": "complemento", "district": "bairro", "city": "id_cidade", "state": "id_estado",
		}),
	},
	{table: trunks, needs: roles{"id": "id", "customer": "id_cliente"}, mayUse: with(lifetime, terms)},
	{table: logins, needs: roles{"id": "id login", "login": "login"}, mayUse: with(lifetime, owner, terms)},
	{table: dids, needs: roles{"id": "id", "number": "did_numero"}, mayUse: with(lifetime, owner)},
	{
		table: ports, optional: true, needs: roles{"id": "id", "number": "numero did_numero", "status": "status"},
		mayUse: with(lifetime, owner, roles{"donor": "operadora", "ported": "data_portabilidade"}),
	},
	{table: cities, optional: true, needs: roles{"id": "id", "name": "nome"}, mayUse: roles{"ibge_code": "codigo_ibge ibge"}},
	{table: states, optional: true, needs: roles{"id": "id", "code": "uf sigla"}},
}

var secretColumn = regexp.MustCompile(`(?i)token|senha|pass|pwd|secret|chave|key|hash`)

// checkColumns refuses a choice of columns that names no role, or that would copy a secret into tronco.
func checkColumns(faults *fault.List, chosen map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		table, role, _ := strings.Cut(name, ".")
		known := slices.ContainsFunc(layouts, func(l layout) bool { return l.table == table && with(l.needs, l.mayUse)[role] != "" })
		faults.Check(known, "columns", "%q is not a table and a role, such as projetos_tronco_numeros.trunk", name)
		faults.Check(!secretColumn.MatchString(chosen[name]), "columns", "%q may hold a secret, and is never read", chosen[name])
	}
}

// Reading is how a table was read.
type Reading struct {
	Table   string            `json:"table"`
	Columns map[string]string `json:"columns" doc:"The column that was read for each role."`
	Unread  []string          `json:"unread" nullable:"false" doc:"Its other columns."`
}

func (l layout) choose(present []string, chosen map[string]string) (r Reading, faults fault.List) {
	if present == nil {
		faults.Add("dsn_env", "the ERP has no table %s, or its user may not read it", l.table)
		return r, faults
	}
	r, all := Reading{Table: l.table, Columns: map[string]string{}, Unread: slices.Clone(present)}, with(l.needs, l.mayUse)
	lacks := func(role string) {
		faults.Add("columns", "%s cannot be read until the column for its role %s is named; it has: %s", l.table, role, strings.Join(present, ", "))
	}
	for _, role := range slices.Sorted(maps.Keys(all)) {
		names := strings.Fields(all[role])
		own, isChosen := chosen[l.table+"."+role]
		if isChosen {
			names = []string{own}
		}
		for _, name := range slices.Backward(names) {
			if at := slices.IndexFunc(present, func(column string) bool { return strings.EqualFold(column, name) }); at >= 0 {
				r.Columns[role] = present[at]
			}
		}
		if r.Columns[role] == "" && (own != "" || l.needs[role] != "") {
			lacks(role)
		}
		r.Unread = slices.DeleteFunc(r.Unread, func(column string) bool { return column == r.Columns[role] })
	}
	if all["trunk"] != "" && r.Columns["trunk"]+r.Columns["customer"]+chosen[l.table+".trunk"] == "" {
		lacks("trunk")
	}
	return r, faults
}

// tables has every row of the ERP's tables, since only all of them show which belong to no project.
type tables struct {
	rows     map[string][]cells
	byID     map[string]map[string]cells
	readings []Reading
	// skipped has why each optional table was not read.
	skipped fault.List
}

func readTables(ctx context.Context, erp ERP, chosen map[string]string, today calendar.Day) (*tables, error) {
	var faults fault.List
	t := &tables{rows: map[string][]cells{}, byID: map[string]map[string]cells{}}
	for _, l := range layouts {
		present, err := erp.Columns(ctx, l.table)
		if err != nil {
			return nil, err
		}
		switch reading, lacking := l.choose(present, chosen); {
		case lacking == nil:
			t.readings = append(t.readings, reading)
		case l.optional:
			t.skipped = append(t.skipped, lacking...)
		default:
			faults = append(faults, lacking...)
		}
	}
	for _, r := range t.readings {
		if faults != nil {
			break
		}
		if err := t.read(ctx, erp, r, today, &faults); err != nil {
			return nil, err
		}
	}
	return t, faults.Err()
}

func (t *tables) read(ctx context.Context, erp ERP, r Reading, today calendar.Day, faults *fault.List) error {
	order := append([]string{"id"}, slices.Sorted(maps.Keys(r.Columns))...)
	columns := make([]string, len(order))
	for i, role := range order {
		columns[i] = r.Columns[role]
	}
	rows, err := erp.Rows(ctx, r.Table, columns)
	t.byID[r.Table] = make(map[string]cells, len(rows))
	for _, values := range rows {
		row := cells{}
		for i, role := range order {
			row[role] = tidy(values[i])
		}
		if t.byID[r.Table][row["id"]] != nil {
			faults.Add("columns", "the column %s of %s has %q twice, so it cannot be the id", columns[0], r.Table, row["id"])
			break
		}
		if at := slices.IndexFunc(flagRoles, func(role string) bool { return !row.tidyFlag(role, today) }); at >= 0 {
			faults.Add("columns", "the column %s of %s has %q in row %s, which is neither yes nor no", r.Columns[flagRoles[at]], r.Table, row[flagRoles[at]], row["id"])
			break
		}
		t.rows[r.Table], t.byID[r.Table][row["id"]] = append(t.rows[r.Table], row), row
	}
	return err
}
