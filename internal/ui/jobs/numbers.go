package jobs

func (s Services) numberChores() []chore { return nil }
