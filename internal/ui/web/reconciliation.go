package web

func reconciliationRoutes() []route { return nil }
