package api

func (a *api) stock() {}
