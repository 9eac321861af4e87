package api

func (a *api) provisioning() {}
