package web

func stockRoutes() []route { return nil }
