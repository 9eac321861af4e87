package asaastest

import "fmt"

// The codes have the length and layout of real ones. Their check digits are zeros, so that no bank would take them.

func pixCode(p *payment) reply {
	if !p.payable() {
		return invalid("invalid_action", "A cobrança não está em aberto.")
	}
	location := "pix.invalid/cobv/" + p.ID
	account := fmt.Sprintf("0014br.gov.bcb.pix25%02d%s", len(location), location)
	return success(object{
		"payload":        fmt.Sprintf("00020101021226%02d%s5204000053039865802BR5905ASAAS6009JOINVILLE62070503***63040000", len(account), account),
		"expirationDate": p.due.String() + " 23:59:59",
	})
}

func boletoCodes(p *payment) reply {
	if !p.payable() {
		return invalid("invalid_action", "A cobrança não está em aberto.")
	}
	const bankAndCurrency = "4619"
	dueAndAmount, free := fmt.Sprintf("0000%010d", p.Amount), fmt.Sprintf("%025d", p.serial)
	return success(object{
		"barCode":             bankAndCurrency + "0" + dueAndAmount + free,
		"identificationField": bankAndCurrency + free[:5] + "0" + free[5:15] + "0" + free[15:] + "00" + dueAndAmount,
		"nossoNumero":         fmt.Sprint(p.serial),
	})
}
