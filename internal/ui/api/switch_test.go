package api_test

import . "tronco/internal/app/apptest"

func (s *scene) provisioningRecords(owner, baker Client) records { return records{} }
