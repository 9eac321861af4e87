package api_test

import (
	"strings"

	. "tronco/internal/app/apptest"
)

// The scene has no switch, so what needs one is refused. The tests of the pages have one.
func (s *scene) provisioningRecords(_, _ Client) records {
	unmet := append(strings.Fields("new-sip-password retry-subscribers adopt-subscribers check-subscribers put-subscribers-right"),
		"POST /subscriptions/{subscription}/sip/{sip}/password", "POST /app/subscriptions/{subscription}/sip/{sip}/password")
	bodies := values{"area_code": "11", "sip_domain": `"sip.walk.example"`, "put-lab-allowlist.allowlist": `["1130009999"]`, "mark-subscribers-done.all": "true"}
	for action, id := range map[string]string{"retry": "retry-subscribers", "adopt": "adopt-subscribers", "check": "check-subscribers", "put-right": "put-subscribers-right"} {
		unmet, bodies[id+".accountcodes"] = append(unmet, "POST /switch/all/"+action, "POST /switch/subscribers/{sip}/"+action), `["padaria-pre"]`
	}
	s.SQL("INSERT INTO provisioning.lab_refusals (action, accountcode, number, asked_by) VALUES ('create', 'padaria-pre', '', 'aurora')")
	return records{names: values{"sip": "padaria-pre"}, bodies: bodies, unmet: unmet}
}
