package legacyimport

func (d *draft) draftPorts() {}
