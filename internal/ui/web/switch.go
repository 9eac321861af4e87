package web

func switchRoutes() []route { return nil }
