package api_test

import . "tronco/internal/app/apptest"

// The scene has no ERP, so Aurora's project is inserted, and no import can succeed.
func (s *scene) legacyRecords(_, _ Client) records {
	s.SQL(`INSERT INTO integration.legacy_projects VALUES (1, 7, '{"dsn_env": "NO_ERP_DSN", "plan": "flex"}', '2027-06-15');
		INSERT INTO integration.legacy_id_map VALUES (1, 'organizacoes', '1', 'EXPADARI000107', '{}', NULL, 'kept', '{padaria}')`)
	return records{
		pageNames: values{"project": "7"},
		bodies: values{
			"import-legacy-project.project": "7", "import-legacy-project.reseller": `"aurora"`, "import-legacy-project.billing_starts": `"2026-09-01"`,
		},
		unmet: []string{"import-legacy-project", "POST /legacy/new", "POST /legacy/{project}/again"},
	}
}
