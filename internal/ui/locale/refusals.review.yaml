"is fewer than the %d numbers that are chosen; remove some of those": ["É menos que os {1} números escolhidos. Retire alguns deles.", "This is fewer than the {1} numbers that are chosen. Remove some of those."]
"the free trial cannot start before %s": ["O teste grátis não pode começar antes de {1}."]
