package api_test

import . "tronco/internal/app/apptest"

func (s *scene) stockRecords(owner, baker Client) records { return records{} }
