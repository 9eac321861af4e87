package api_test

import . "tronco/internal/app/apptest"

// walkedNumber is free, so any reseller that walks may take it.
const walkedNumber = "+551140000000"

func (s *scene) stockRecords(owner, baker Client) records {
	s.SQL("INSERT INTO numbers.stock (number) SELECT '+55114000000' || n FROM generate_series(0, 4) n")
	owner.Do("POST /resellers/aurora/number-reservations", `{"numbers": ["1140000001"], "note": "for padaria"}`).Is(200)
	s.Apply(`resellers: [{slug: aurora, customers: [{document: EX.PAD.ARI/0001-07, subscriptions: [{code: padaria, dids: [{number: "1140000002", from: 2027-07-01, until: 2027-08-01}]}]}]}]`)
	ask := func(number string) string {
		return baker.Do("POST /resellers/aurora/subscriptions/padaria-pre/ports", `{"numbers": [%q], "donor": "padaria's old carrier"}`, number).Is(201).Field("id")
	}
	port, spare := ask("1125550000"), ask("1125550001")
	attachment := baker.Do("POST /ports/"+port+"/attachments?name=padaria.pdf", "%PDF-1.4 padaria").Is(201).Field("id")
	return records{
		names:     values{"port": port, "attachment": attachment, "advance-port.port": spare},
		pageNames: values{"/cancel.port": spare},
		bodies: values{
			"add-numbers.first": `"1140000100"`, "import-numbers": "number\n1140000101", "remove-numbers.first": `"1140000004"`, "waive-quarantine.number": `"1140000002"`,
			"reserve-numbers.numbers": `["` + walkedNumber + `"]`, "release-number.number": `"1140000001"`,
			"ask-port.numbers": `["1125550002"]`, "amend-port.numbers": `["1125550000"]`, "attach-to-port": "%PDF-1.4",
		},
		answers: values{"first": "11 4000-0004", "quarantined": "11 4000-0002", "reserved": "11 4000-0001", "numbers": "11 2555-0003"},
	}
}
