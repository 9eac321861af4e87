package legacyimport_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/sippulse"
	"tronco/internal/connector/sippulse/sippulsetest"
)

func TestADryRunSaysWhatTheImportDoesAndASecondChangesNothing(t *testing.T) {
	r := newRig(t)
	r.dirty()
	before := r.dump()
	rehearsed := r.first("--dry-run")
	r.Contains(r.OK(r.command("--plan", "metered", "--dry-run")...), "not read: token", "made      organizacoes 1  Padaria São João Ltda. → 11444777000161", "! it repeats row 1", "nothing was changed")
	r.stillIs(before)

	r.Equal(r.first().String(), rehearsed.String())
	after := r.dump()
	again := r.run()
	r.Equal(fmt.Sprint(again.Counts["made"], again.Counts["changed"], again.Counts["left_out"]), fmt.Sprint(0, 0, rehearsed.Counts["left_out"]))
	r.stillIs(after)
	r.Equal(fmt.Sprint(strings.Contains(after, "Padaria"), strings.Contains(after, secret), strings.Contains(after, r.erp.Password), strings.Contains(after, "Alheia")), "true false false false")
	r.Fails("may hold a secret", r.command("--columns", "projetos_clientes.name=token")...)
}

// dirty adds what years of use leave in an ERP.
func (r rig) dirty() {
	r.erp.Exec(`UPDATE projetos_clientes SET dia_vencimento = 31, nome = 'NOVA' WHERE id = 7;
		INSERT INTO organizacoes (id, razao_social, cpf_cnpj, email, cep, endereco, id_cidade) VALUES
			(2, concat(' ', convert(cast('CLÍNICA  ÁGUA' AS binary) USING latin1), char(13, 10)), '1234567890', 'a@x.example; b@x.example', '123', 'Rua "A"', 1),
			(3, 'Padaria (filial)', '11444777000161', NULL, NULL, NULL, 1), (4, 'Sem documento', '000.000.000-00', NULL, NULL, NULL, 1),
			(5, 'Oficina', '529.982.247-25', 'não tem', '01001000', 'Rua B', 99), (6, '', '111.444.777-35', NULL, NULL, NULL, 1);
		INSERT INTO organizacoes (id, razao_social, cpf_cnpj, deleted_at) VALUES (7, 'Fechou', '390.533.447-05', '2024-03-05 10:00:00');
		UPDATE organizacoes SET bloqueio = 'S' WHERE id = 2;
		INSERT INTO projetos_clientes_tronco (id, id_cliente) VALUES (3, 3), (4, 4), (5, 5), (7, 7), (8, 404);
		INSERT INTO projetos_clientes_tronco VALUES (2, 2, '2019-05-06 07:00:00', NULL);
		INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login, canais, excluido) VALUES
			(2, 2, ' 8500002 ', -1, 0), (3, 3, '9500003@Other.example', NULL, 0), (4, 4, '7500004', 1, 0), (5, 3, '7500001', NULL, 0), (6, 2, '7500006', 9, 1), (7, 2, NULL, NULL, 0);
		INSERT INTO projetos_tronco_numeros (id, id_tronco, did_numero) VALUES
			(2, 2, '+55 21 99999-0002'), (3, 2, '0800 123 4567'), (4, 2, '3222-0004'), (5, 5, '551130009000'), (6, 3, '01130000001'), (7, NULL, '1130000007')`)
}

func TestEachDirtyRowIsImportedOrHasItsReason(t *testing.T) {
	r := newRig(t)
	r.dirty()
	got := r.first()
	r.says(got, `clientes 7 changed billing_starts=2026-10-01 sip_domain=sip.nova.example: legal_name is kept as "Nova Ltda.", which was set in tronco; the ERP has "NOVA": its due_day is refused: must be between 1 and 28
organizacoes 1 made
organizacoes 2 made: only the first of its e-mail addresses is taken: a@x.example; b@x.example
organizacoes 3 changed customer=11444777000161: it has the document of row 1, so the two are one customer, with that row's details
organizacoes 4 left_out: 000.000.000-00 is not a valid CPF or CNPJ: its check digits do not match
organizacoes 5 made: its email is refused: "não tem" is not an e-mail address
organizacoes 6 left_out: its legal_name is refused: is required
organizacoes 7 left_out: it was deleted in the ERP on 2024-03-05
endereco 1 made
endereco 2 left_out: its postal_code is refused: must have eight digits
endereco 5 left_out: the city "99" or the state "1" is not in the ERP's tables of those
tronco 1 made
tronco 2 made: its quantity is refused: must be between 0 and 1000000
tronco 3 made
tronco 4 left_out: its customer, row 4, is left out
tronco 5 left_out: it has no login or number that can be imported
tronco 7 left_out: its customer, row 7, is left out
planos 1 made
planos 2 made
planos 3 made
planos 4 left_out: its trunk, row 4, is left out
planos 5 left_out: it repeats row 1
planos 6 left_out: it is deleted or inactive in the ERP
planos 7 left_out: the login "" and the project's SIP domain "sip.nova.example" make no account code
numeros 1 made
numeros 2 made
numeros 3 made
numeros 4 left_out: "3222-0004" is not a Brazilian number with its area code, such as +551130000001
numeros 5 left_out: its number is refused: DID +551130009000 is already taken by acme/a from 2026-09-01; end the earlier row with an until
numeros 6 left_out: it repeats row 1`)
	r.Contains(fmt.Sprint(got.Warnings), "projetos_clientes_tronco that belong to no customer of any project: 1, starting with the ids 8", "numeros that belong to no customer of any project: 1, starting with the ids 7")
	r.Equal(r.held(), `+551130000001 padaria-sao-joao-1 2026-09-01
+5521999990002 clinica-agua-2 2026-09-01
+558001234567 clinica-agua-2 2026-09-01
7500001@sip.nova.example padaria-sao-joao-1 2026-09-01
8500002@sip.nova.example clinica-agua-2 2026-09-01
9500003@other.example padaria-filial-3 2026-09-01`)
	r.Equal(r.SQL(`SELECT concat_ws('|', document, legal_name, email, city, state, postal_code, ibge_code) FROM customers.customers c
		LEFT JOIN customers.addresses ON customer_id = c.id WHERE c.reseller_id = 2 AND c.kind = 'end_customer' ORDER BY c.id`),
		"11444777000161|Padaria São João Ltda.|pao@padaria.example|São Paulo|SP|01001000|3550308\n01234567890|CLÍNICA ÁGUA|a@x.example\n52998224725|Oficina|")
	r.Equal(r.SQL("SELECT s.code, reason FROM control.blocks JOIN customers.subscriptions s ON s.id = account WHERE lifted_at IS NULL"), "clinica-agua-2 manual")
}

func TestNothingBeforeBillingStartsIsBilled(t *testing.T) {
	r := newRig(t)
	r.Wait(15 * 24 * time.Hour)
	r.erp.Exec(`INSERT INTO projetos_clientes_tronco VALUES (2, 1, '2019-05-06', NULL); INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login, id_plano) VALUES (2, 2, '7500002', 4)`)
	r.Equal(r.Import("1,7500001@sip.nova.example,2026-09-30 23:59:00,60,"+Landline, "2,7500001@sip.nova.example,2026-10-01 00:00:00,60,"+Landline).Held, 2)
	r.Fails(`"billing-starts" not set`, "legacy", "import", "--project", "7", "--reseller", "nova")
	r.Equal(r.first("--plans", "4=fixed").Calls.Released, 1)
	r.Equal(r.SQL("SELECT count(*) FROM rating.held_calls WHERE cause = 'unknown_account'"), 0)
	r.Fails("the reseller's is 2026-10-01", r.command("--billing-starts", "2026-09-01")...)
	r.Wait(30 * 24 * time.Hour)
	r.Equal(strings.Contains(Documents(r.Close("2026-09")), "padaria"), false)
	r.Contains(Documents(r.Close("2026-10")), padaria+" invoice: did 600/300, channel 2400/1200, landline 12/6, due 3012", "padaria-sao-joao-2 invoice: package 3100/0, due 3100")
}

func TestAChangeInTheERPUpdatesUnlessSomebodyChangedItHere(t *testing.T) {
	r := newRig(t)
	r.first("--plans", "4=fixed")
	r.Apply(`resellers: [{slug: nova, customers: [{document: "11444777000161", email: novo@padaria.example, trade_name: Pão, addresses: [{kind: main, ibge_code: "3550309"}]}]}]`, "--overwrite")
	r.erp.Exec(`UPDATE organizacoes SET razao_social = 'Padaria S.A.', email = 'erp@padaria.example', numero = '2', bloqueio = 'S' WHERE id = 1;
		UPDATE projetos_clientes SET bloqueado = 1, dia_vencimento = 20; UPDATE projetos_tronco_assinaturas_planos SET id_plano = 4, canais = 5`)
	const keptEmail = `email is kept as "novo@padaria.example", which was set in tronco; the ERP has "erp@padaria.example"`
	r.says(r.run(), "clientes 7 changed suspended=true due_day=20", "organizacoes 1 changed legal_name=Padaria S.A.: "+keptEmail,
		"endereco 1 changed address=Praça da Sé, 2, São Paulo, SP, 01001000", "tronco 1 changed plan=fixed quantity=5 blocked=true")
	const customer = "SELECT concat_ws('|', legal_name, trade_name, email, number, ibge_code) FROM customers.customers c JOIN customers.addresses ON customer_id = c.id"
	r.Equal(r.SQL(customer), "Padaria S.A.|Pão|novo@padaria.example|2|3550309")
	r.Equal(r.SQL("SELECT quantity, valid_from FROM telco.channels ORDER BY valid_from"), "2 2026-09-01\n5 2026-09-21")

	ops := r.Serve(app.Settings{}).As(r.User("ops@example.com", ""))
	ops.Do("DELETE /resellers/nova/subscriptions/"+padaria+"/blocks/manual", "").Is(204)
	r.Apply(fmt.Sprintf(`resellers: [{slug: nova, customers: [{document: "11444777000161", subscriptions: [{code: %s, dids: [{number: "+551130000001", from: 2026-09-01, until: 2026-09-25}]}]}]}]`, padaria), "--overwrite")
	r.says(r.run(), "organizacoes 1 kept: "+keptEmail, `tronco 1 kept: blocked is kept as "", which was set in tronco; the ERP has "true"`, "numeros 1 kept: it was ended or moved in tronco, which is kept")
	r.says(r.run("--overwrite"), "organizacoes 1 changed email=erp@padaria.example", "tronco 1 changed blocked=true",
		"numeros 1 changed number=+551130000001 subscription="+padaria+" from=2026-09-25")
	r.Equal(r.SQL(customer), "Padaria S.A.|Pão|erp@padaria.example|2|3550309")

	r.erp.Exec("UPDATE organizacoes SET bloqueio = 'N', cpf_cnpj = '529.982.247-25' WHERE id = 1")
	r.says(r.run(), `organizacoes 1 kept: the ERP's document is now "529.982.247-25", and a customer's never changes`, "tronco 1 changed blocked=")
	r.Equal(r.SQL("SELECT count(*) FROM control.blocks WHERE lifted_at IS NULL"), 0)
}

func TestWhatTheERPEndsMovesOrAddsFollowsFromItsDay(t *testing.T) {
	r := newRig(t)
	r.erp.Exec(`INSERT INTO organizacoes (id, razao_social, cpf_cnpj) VALUES (2, 'Oficina', '529.982.247-26'), (3, 'Saiu', '111.444.777-35');
		INSERT INTO projetos_clientes_tronco (id, id_cliente) VALUES (2, 2), (3, 3);
		INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login) VALUES (2, 2, '7500002'), (3, 3, '7500003');
		INSERT INTO projetos_tronco_numeros (id, id_tronco, did_numero) VALUES (2, 1, '1130000002'), (3, 3, '1130000003'), (4, 1, '1130000004')`)
	r.first()
	r.Wait(20 * 24 * time.Hour)
	r.erp.Exec(`UPDATE organizacoes SET cpf_cnpj = '529.982.247-25' WHERE id = 2; UPDATE organizacoes SET deleted_at = '2026-09-28 16:00:00' WHERE id = 3;
		UPDATE projetos_tronco_numeros SET id_tronco = 2 WHERE id IN (1, 3); DELETE FROM projetos_tronco_numeros WHERE id = 2; UPDATE projetos_tronco_numeros SET did_numero = '?' WHERE id = 4;
		UPDATE projetos_tronco_assinaturas_planos SET login = '7500011' WHERE id = 1; INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login) VALUES (4, 1, '7500004')`)
	r.says(r.run(), `organizacoes 2 made
organizacoes 3 left_out: it was deleted in the ERP on 2026-09-28
tronco 2 made
tronco 3 changed until=2026-09-29
planos 1 changed accountcode=7500011@sip.nova.example subscription=padaria-sao-joao-1 from=2026-10-11
planos 2 made
planos 3 unchanged: its subscription has ended
planos 4 made
numeros 1 changed number=+551130000001 subscription=oficina-2 from=2026-10-11
numeros 3 changed number=+551130000003 subscription=oficina-2 from=2026-10-11
numeros 4 left_out: "?" is not a Brazilian number with its area code, such as +551130000001
numeros 2 changed until=2026-10-11: it is no longer in the ERP's project`)
	const want = `+551130000001 padaria-sao-joao-1 2026-09-01 2026-10-11
+551130000001 oficina-2 2026-10-11
+551130000002 padaria-sao-joao-1 2026-09-01 2026-10-11
+551130000003 saiu-3 2026-09-01 2026-09-29
+551130000003 oficina-2 2026-10-11
+551130000004 padaria-sao-joao-1 2026-09-01
7500001@sip.nova.example padaria-sao-joao-1 2026-09-01 2026-10-11
7500002@sip.nova.example oficina-2 2026-09-01
7500003@sip.nova.example saiu-3 2026-09-01 2026-09-29
7500004@sip.nova.example padaria-sao-joao-1 2026-10-10
7500011@sip.nova.example padaria-sao-joao-1 2026-10-11`
	r.Equal(r.held(), want)
	r.Wait(48 * time.Hour)
	again := r.run()
	r.Equal(fmt.Sprint(again.Counts["made"], again.Counts["changed"], again.Counts["kept"]), "0 0 0")
	r.Equal(r.held(), want)
}

func TestATrunkThatWasTypedInByHandIsNotMadeTwice(t *testing.T) {
	r := newRig(t)
	r.Apply(`resellers: [{slug: nova, customers: [{document: "11444777000161", legal_name: Padaria, subscriptions: [
		{code: pao, plans: [{plan: fixed, from: 2026-09-01}], sip_accounts: [{accountcode: 7500001@sip.nova.example, from: 2026-09-01}]}]}]}]`)
	r.Fails("has been billed here since 2026-09-01", r.command("--plan", "metered")...)
	r.Apply("resellers: [{slug: nova, billing_starts: 2026-10-01}]")
	r.Contains(r.first().String(), "it is the subscription that already has 7500001@sip.nova.example", `plan is kept as "fixed"`)
	r.Equal(r.held(), "+551130000001 pao 2026-09-01\n7500001@sip.nova.example pao 2026-09-01")
}

func TestWhatCannotBeImportedSaysWhyAndChangesNothing(t *testing.T) {
	r := newRig(t)
	r.Fails("plan: is required", r.command()...)
	r.Fails(`has no plan "gold"`, r.command("--plans", "3=gold")...)
	r.Fails("has no project 9", r.command("--project", "9")...)
	r.Fails(`no reseller "none"`, r.command("--reseller", "none")...)
	r.Fails("before the first contract", r.command("--plan", "metered", "--billing-starts", "2026-08-01")...)
	r.Fails("is not set to a DSN", r.command("--dsn-env", "NO_SUCH_DSN")...)
	output := r.Fails("not the DSN itself", r.command("--dsn-env", r.erp.DSN)...)
	r.Equal(strings.Contains(output.Stderr, r.erp.Password), false)
	r.Fails("is not a table and a role", r.command("--columns", "organizacoes.colour=cor")...)
	r.erp.Exec("ALTER TABLE projetos_tronco_numeros CHANGE id_tronco tronco_id int; DROP TABLE cidades")
	r.Fails("projetos_tronco_numeros cannot be read until the column for its role trunk is named; it has: id, tronco_id", r.command("--plan", "metered")...)
	r.Equal(r.SQL("SELECT count(*) FROM integration.legacy_projects"), 0)

	got := r.run("--plans", "4=fixed", "--columns", "projetos_tronco_numeros.trunk=tronco_id")
	r.Contains(fmt.Sprint(got, got.Warnings), `tronco 1 left_out: no plan is given for the ERP's plan "3"`, "no table cidades", "endereco 1 left_out")
	r.Contains(r.first().String(), "numeros 1 made")
	r.Fails("project 7 was imported as nova", r.command("--reseller", "acme")...)
	r.Fails("project 7 was imported as nova", r.command("--project", "8")...)
}

func TestTheCarrierImportsThroughThePagesAndTheAPI(t *testing.T) {
	r := newRig(t)
	r.dirty()
	server := r.Serve(app.Settings{})
	staff, api := server.Portal("pages@example.com", ""), server.As(r.User("api@example.com", ""))
	body := fmt.Sprintf(`{"project": 7, "reseller": "nova", "billing_starts": "2026-10-01", "dsn_env": %q, "plan": "metered"}`, r.erp.Variable)
	api.Do("POST /legacy-imports?dry_run=true", body).Is(200, "it repeats row 1")
	api.Do("POST /legacy-imports", `{"project": 7, "reseller": "nova"}`).Is(422, "billing_starts")
	server.As(r.User("owner@nova.example", "nova")).Do("POST /legacy-imports", body).Is(403)

	review := func() Page {
		return staff.Open("/legacy").Follow("Import a project").Send("project", "7", "reseller", "nova", "billing_starts", "2026-10-01", "dsn_env", r.erp.Variable, "plan", "metered")
	}
	preview := review()
	preview.Shows("Nothing has changed yet", "Left out", "CLÍNICA ÁGUA", "repeats row 1").Hides(secret)
	r.Equal(api.Get("/legacy-projects").Field("items.0.project"), "")
	r.erp.Exec("UPDATE organizacoes SET nome_fantasia = 'Pão' WHERE id = 1")
	preview.Confirm().Says(409, "Something changed")
	project := review().Confirm().Shows("The project is imported", "11444777000161")
	staff.Open(project.Path + "?status=left_out").Shows("deleted in the ERP").Hides("11444777000161")
	r.Equal(api.Get("/legacy-rows?table=projetos_clientes_tronco&legacy_id=1").Field("items.0.record"), "pao-1")

	r.erp.Exec("UPDATE organizacoes SET cpf_cnpj = '390.533.447-05' WHERE id = 4")
	project.Follow("Import again").Send().Shows("Sem documento").Confirm().Shows("39053344705")
	r.Equal(api.Do("POST /legacy-imports", body).Is(200).Field("counts.made"), "")
}

func TestPortInRequestsComeInTheirStateAndFollowTheERP(t *testing.T) {
	r := newRig(t)
	r.erp.Exec(`INSERT INTO projetos_tronco_portabilidade VALUES (1, 1, '1130000001', 'Concluída', 'Vivo', '2025-03-10'), (2, 1, '(11) 3000-0002', 'EM ANÁLISE', NULL, '0000-00-00'),
		(3, 1, '1130000003', '7', 'Oi', NULL), (4, 1, '1130000004', 'agendada', 'Oi', NULL), (5, 90, '1130000005', 'pendente', 'Oi', NULL)`)
	const ports = "SELECT concat_ws(' ', numbers, state, requested_on, scheduled_on, ended_on) FROM numbers.ports ORDER BY id"
	r.Contains(r.first().String(), "portabilidade 2 made", `3 left_out: the status "7"`, "4 left_out: scheduled_on: is required")
	r.Equal(r.SQL(ports), "{+551130000001} completed 2025-03-10 2025-03-10\n{+551130000002} submitted 2026-09-01")
	r.erp.Exec(`DELETE FROM projetos_tronco_portabilidade WHERE id > 2; UPDATE projetos_tronco_portabilidade SET status = 'Agendado', data_portabilidade = '2026-10-05'`)
	r.says(r.run(), "portabilidade 1 left_out: the request is not at that step", "portabilidade 2 changed state=scheduled")
	r.Contains(r.SQL(ports), "completed", "scheduled 2026-09-01 2026-10-05")
}

func TestANumberThatTheStockRefusesIsLeftOutAlone(t *testing.T) {
	r := newRig(t)
	r.SQL("INSERT INTO numbers.stock (number, state, reseller_id, held_by, held_until) VALUES ('+551130000001', 'reserved', 1, 'a seller', '2100-01-01')")
	r.Contains(r.first().String(), "planos 1 made", "numeros 1 left_out: +551130000001 is reserved for someone else")
}

func TestAnImportedAccountKeepsItsPasswordOnTheSwitch(t *testing.T) {
	r, pulse := newRig(t), sippulsetest.New(t)
	const account = "7500001@sip.nova.example"
	pulse.Put(account, sippulsetest.Record{"password": secret, "callLimit": "9", "ratePlanId": "1"})
	ops := r.Serve(app.Settings{Providers: app.Providers{SipPulse: sippulse.Config{Address: pulse.URL, Login: pulse.Login, Password: pulse.Password}}}).As(r.User("ops@example.com", ""))
	ops.Do("PUT /switch/settings", `{"sip_domain": "sip.carrier.example", "profile": "trunk", "area_code": 11, "rate_plan": 7, "confirmed": true}`).Is(204)
	ops.Do("PUT /switch/mode", `{"mode": "live"}`).Is(204)
	comesTo := func(status string) {
		r.Eventually(status, func() bool {
			return r.SQL("SELECT status FROM provisioning.subscribers WHERE accountcode = '%s'", account) == status
		})
	}
	r.first()
	comesTo("found")
	r.Equal(len(pulse.Writes()), 0)
	ops.Do("POST /switch/adopt", `{"all": true}`).Is(200)
	comesTo("done")
	r.Equal(pulse.Subscriber(account)["password"]+" "+pulse.Subscriber(account)["callLimit"], secret+" 2")
	r.Equal(strings.Contains(r.dump(), secret), false)
}

func TestATrunkIsNotBilledForTheTimeInWhichTheERPHadItOff(t *testing.T) {
	r := newRig(t)
	r.erp.Exec(`INSERT INTO organizacoes (id, razao_social, cpf_cnpj, deleted_at) VALUES (2, 'Voltou', '529.982.247-25', '2024-03-05'), (3, 'Vazia', '111.444.777-35', NULL);
		INSERT INTO projetos_clientes_tronco (id, id_cliente) VALUES (2, 2), (3, 3);
		INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login) VALUES (2, 2, '7500002')`)
	r.run("--plan", "fixed")
	r.erp.Exec("UPDATE projetos_clientes_tronco SET deleted_at = '2026-09-20' WHERE id = 1")
	r.run()
	r.Wait(55 * 24 * time.Hour)
	r.erp.Exec(`UPDATE organizacoes SET deleted_at = NULL; UPDATE projetos_clientes_tronco SET deleted_at = NULL;
		INSERT INTO projetos_tronco_assinaturas_planos (id, id_tronco, login) VALUES (3, 3, '7500003')`)
	r.run()
	r.Close("2026-09")
	r.Equal(strings.Contains(Documents(r.Close("2026-10")), "package"), false)
	const want = `+551130000001 padaria-sao-joao-1 2026-09-01 2026-09-21
+551130000001 padaria-sao-joao-1-erp 2026-11-14
7500001@sip.nova.example padaria-sao-joao-1 2026-09-01 2026-09-21
7500001@sip.nova.example padaria-sao-joao-1-erp 2026-11-14
7500002@sip.nova.example voltou-2 2026-11-14
7500003@sip.nova.example vazia-3 2026-11-14`
	r.Equal(r.held(), want)
	r.says(r.run())
}

func TestAFlagThatIsNeitherYesNorNoCutsNobodyOff(t *testing.T) {
	r := newRig(t)
	r.erp.Exec(`ALTER TABLE organizacoes MODIFY bloqueio varchar(20); UPDATE organizacoes SET bloqueio = 'Liberado' WHERE id = 1;
		UPDATE projetos_clientes_tronco SET deleted_at = '9999-12-31'; UPDATE projetos_tronco_numeros SET deleted_at = '1970-01-01'`)
	r.Fails(`the column bloqueio of organizacoes has "Liberado" in row 1, which is neither yes nor no`, r.command("--plan", "metered")...)
	r.erp.Exec("UPDATE organizacoes SET bloqueio = 'Não'")
	r.first()
	r.Equal(r.held(), "+551130000001 padaria-sao-joao-1 2026-09-01\n7500001@sip.nova.example padaria-sao-joao-1 2026-09-01")
	r.Equal(r.SQL("SELECT count(*) FROM control.blocks"), 0)
}
