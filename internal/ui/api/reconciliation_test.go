package api_test

import . "tronco/internal/app/apptest"

func (s *scene) reconciliationRecords(owner, baker Client) records { return records{} }
