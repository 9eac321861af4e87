package legacyimport_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/mysqltest"
	"tronco/internal/workflow/legacyimport"
)

const secret = "s3gredo-do-erp"

// The ERP has project 7, whose one customer has a trunk with a login and a number, and project 8, which is somebody else's.
const schema = `ALTER DATABASE CHARACTER SET latin1;
	CREATE TABLE projetos_clientes (id int PRIMARY KEY, nome varchar(100), token varchar(64) DEFAULT '%[1]s', domain_sippulse varchar(100), dia_vencimento int, bloqueado bit(1));
	CREATE TABLE organizacoes (id int PRIMARY KEY, id_projeto_cliente int DEFAULT 7, razao_social varchar(255), nome_fantasia varchar(255), cpf_cnpj varchar(20), email varchar(100),
		senha varchar(64) DEFAULT '%[1]s', cep varchar(10), endereco varchar(100), numero varchar(10), bairro varchar(50), id_cidade int DEFAULT 1, id_estado int DEFAULT 1,
		bloqueio char(1) DEFAULT 'N', deleted_at datetime DEFAULT '0000-00-00');
	CREATE TABLE projetos_clientes_tronco (id int PRIMARY KEY, id_cliente int, created_at datetime DEFAULT '0000-00-00', deleted_at datetime);
	CREATE TABLE projetos_tronco_assinaturas_planos (id int PRIMARY KEY, id_tronco int, login varchar(50), senha varchar(64) DEFAULT '%[1]s', id_plano int, canais int, excluido tinyint DEFAULT 0);
	CREATE TABLE projetos_tronco_numeros (id int PRIMARY KEY, id_tronco int, did_numero varchar(30), deleted_at datetime);
	CREATE TABLE projetos_tronco_portabilidade (id int PRIMARY KEY, id_cliente int, numero varchar(30), status varchar(30), operadora varchar(30), data_portabilidade date);
	CREATE TABLE cidades (id int, nome varchar(50), codigo_ibge int); CREATE TABLE estados (id int, uf char(2));
	INSERT INTO cidades VALUES (1, 'São Paulo', 3550308); INSERT INTO estados VALUES (1, 'sp');
	INSERT INTO projetos_clientes (id, nome, domain_sippulse, dia_vencimento, bloqueado) VALUES (7, 'Nova Ltda.', 'SIP.nova.example', 15, 0), (8, 'Outra', 'sip.outra.example', 5, 0);
	INSERT INTO organizacoes (id, razao_social, cpf_cnpj, email, cep, endereco, numero) VALUES (1, 'Padaria São João Ltda.', '11.444.777/0001-61', 'pao@padaria.example', '1001-000', 'Praça da Sé', '1');
	INSERT INTO organizacoes (id, id_projeto_cliente, razao_social, cpf_cnpj) VALUES (90, 8, 'Alheia', '390.533.447-05');
	INSERT INTO projetos_clientes_tronco (id, id_cliente) VALUES (1, 1), (90, 90);
	INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login, id_plano, canais) VALUES (1, 1, '7500001', 3, 2), (90, 90, '7500090', 3, 1);
	INSERT INTO projetos_tronco_numeros (id, id_tronco, did_numero) VALUES (1, 1, '(11) 3000-0001')`

const nova = `resellers:
  - slug: nova
    legal_name: Nova Ltda.
    document: EX.AUR.ORA/0001-16
    contracts: [{from: 2026-09-01, price_version: 2016-01-01, tier: T1, commitment_cents: 0, billing_mode: vc1_invoices}]
    tier_table: {price_version: 2016-01-01, markup_pct: 100}
    plans: [{code: metered, kind: commitment, tier: T1, commitment_cents: 0}, {code: fixed, kind: package, tier: T1, price_cents: 3100}]`

const padaria = "padaria-sao-joao-1"

// rig has Acme, which is billed from September, and Nova, which is to take over from the ERP in October. It is 20 September.
type rig struct {
	*Tronco
	erp *mysqltest.Database
}

func newRig(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	r := rig{erp: mysqltest.New(t)}
	r.Tronco, _ = NewAcme(t, Subscription("a", "metered", `dids: [{number: "+551130009000", from: 2026-09-01}]`))
	r.Now = time.Date(2026, 9, 20, 15, 0, 0, 0, time.UTC)
	r.Apply(nova)
	r.erp.Exec(schema, secret)
	return r
}

func (r rig) command(flags ...string) []string {
	return append([]string{"legacy", "import", "--project", "7", "--reseller", "nova", "--billing-starts", "2026-10-01", "--dsn-env", r.erp.Variable}, flags...)
}

func (r rig) first(flags ...string) report {
	return r.run(append([]string{"--plan", "metered"}, flags...)...)
}

func (r rig) run(flags ...string) report {
	r.Helper()
	return JSON[report](r.Tronco, r.command(flags...)...)
}

type report legacyimport.Report

// String has a line for each row that is not simply unchanged.
func (r report) String() string {
	var lines []string
	for _, row := range r.Rows {
		if row.Outcome == legacyimport.Unchanged && row.Notes == nil {
			continue
		}
		line := fmt.Sprint(row.Table[strings.LastIndexAny(row.Table, "_.")+1:], " ", row.ID, " ", row.Outcome)
		for _, change := range row.Changes {
			if row.Outcome != legacyimport.Made {
				line += fmt.Sprintf(" %s=%s", change.Field, change.Now)
			}
		}
		lines = append(lines, strings.Join(append([]string{line}, row.Notes...), ": "))
	}
	return strings.Join(lines, "\n")
}

func (r rig) says(got report, lines ...string) {
	r.Helper()
	r.Equal(got.String(), strings.Join(lines, "\n"))
}

// held returns Nova's account codes and numbers, with their subscriptions and days.
func (r rig) held() string {
	return r.SQL(`SELECT concat_ws(' ', key, s.code, h.valid_from, h.valid_until) FROM (
		SELECT accountcode AS key, subscription_id, valid_from, valid_until FROM telco.sip_accounts UNION ALL SELECT number, subscription_id, valid_from, valid_until FROM telco.dids) h
		JOIN customers.subscriptions s ON s.id = subscription_id WHERE s.reseller_id = 2 ORDER BY key, h.valid_from`)
}

// dump returns every row of every table.
func (r rig) dump() (all string) {
	for table := range strings.Lines(r.SQL(`SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text !~ '^(pg_|information|migrations)' ORDER BY 1`)) {
		all += table + r.SQL("SELECT t::text FROM %s t ORDER BY 1", table) + "\n"
	}
	return all
}

func (r rig) stillIs(dump string) {
	r.Helper()
	now := r.dump()
	for line := range strings.Lines(now) {
		if !strings.Contains(dump, line) {
			r.Errorf("a row is new or changed: %s", line)
		}
	}
	r.Equal(len(now), len(dump))
}
