package focusnfe

import (
	"strconv"
	"strings"

	"tronco/internal/domain/fiscal"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
)

// The codes of the NFCom layout.
const (
	onlySite        = "0"
	normalBilling   = "0"
	normalNote      = "0"
	replacementNote = "3"
	wrongPrice      = "1"
	telephony       = "1"
	inUnits         = "4"

	commercialSubscriber = "1"
	individualSubscriber = "3"
	carrierSubscriber    = "6"
	icmsTaxpayer         = "1"
	notICMSTaxpayer      = "9"

	icmsTaxed             = "00"
	icmsNotTaxed          = "41"
	basicRate             = "01"
	ibsCBSTaxed           = "000"
	ibsCBSFullyTaxedClass = "000001"
)

// fields is an object in a request. Its numbers are strings, as in Focus's samples.
type fields map[string]any

// optional leaves out an empty value, which would become an empty element that the schema refuses.
func (f fields) optional(name, value string) {
	if value != "" {
		f[name] = value
	}
}

// noteFields leaves the series, the number and the issuer's details to Focus.
func noteFields(content fiscal.Content) fields {
	note := fields{
		"data_emissao":     content.IssuedAt.In(calendar.SaoPaulo).Format("2006-01-02T15:04:05-07:00"),
		"numero_site":      onlySite,
		"municipio":        content.IssuerCity,
		"cnpj_emitente":    content.Issuer,
		"finalidade_nfcom": normalNote,
		"tipo_faturamento": normalBilling,
		"tipo_servico":     telephony,
		"codigo_assinante": latin1(content.Subscriber, 15),
	}
	note.optional("numero_contato_assinante", latin1(content.Contract, 20)) // Focus's spelling of "contrato"
	note.optional("data_inicio_contrato", content.ContractStart.String())
	if content.Prepaid {
		note["indicador_prepago"] = "1"
	} else {
		note.optional("data_faturamento", bare(content.Month.String()))
		note.optional("data_vencimento_fatura", content.Due.String())
		note.optional("codigo_barras", bare(content.Barcode))
	}
	if content.Replaces != "" {
		note["finalidade_nfcom"], note["chave_nfcom_original"], note["motivo_substituicao"] = replacementNote, content.Replaces, wrongPrice
	}
	note.addRecipient(content.Recipient)
	note.addItems(content.Items)
	return note
}

func (f fields) addRecipient(to fiscal.Recipient) {
	f["nome_destinatario"] = latin1(to.Name, 60)
	if isCPF := len(to.Document) == 11; isCPF {
		f["cpf_destinatario"], f["tipo_assinante"] = to.Document, individualSubscriber
	} else {
		f["cnpj_destinatario"], f["tipo_assinante"] = to.Document, commercialSubscriber
	}
	if to.IsCarrier {
		f["tipo_assinante"] = carrierSubscriber
	}
	f["indicador_ie_destinatario"] = notICMSTaxpayer
	// Many states refuse ISENTO, which people write for having no registration.
	if registration := bare(to.StateRegistration); registration != "" && !strings.EqualFold(registration, "ISENTO") {
		f["indicador_ie_destinatario"], f["inscricao_estadual_destinatario"] = icmsTaxpayer, registration
	}
	f["logradouro_destinatario"] = latin1(to.Street, 60)
	f["numero_destinatario"] = latin1(to.Number, 60)
	f.optional("complemento_destinatario", latin1(to.Complement, 60))
	f["bairro_destinatario"] = latin1(to.District, 60)
	f["municipio_destinatario"] = latin1(to.City, 60)
	f["codigo_municipio_destinatario"] = to.IBGECode
	f["uf_destinatario"] = to.State
	f["cep_destinatario"] = bare(to.PostalCode)
}

// addItems states the totals that the customer pays, so that the authority rejects a note that adds up otherwise.
func (f fields) addItems(items []fiscal.Item) {
	var value, base, ibsState, ibsCity, cbs money.Cents
	list := make([]fields, len(items))
	for i, item := range items {
		list[i] = itemFields(i+1, item)
		value += item.Amount
		if hasTaxesOnTop(item) {
			base += item.Amount
			ibsState += item.IBSState.Amount
			ibsCity += item.IBSCity.Amount
			cbs += item.CBS.Amount
		}
	}
	f["itens"] = list
	f["valor_produtos"], f["valor_total"] = reais(value), reais(value)
	if base != 0 {
		f["ibs_cbs_base_calculo"] = reais(base)
		f["ibs_uf_valor_total"], f["ibs_mun_valor_total"] = reais(ibsState), reais(ibsCity)
		f["ibs_valor_total"], f["cbs_valor_total"] = reais(ibsState+ibsCity), reais(cbs)
		f["ibs_cbs_valor_total"] = reais(value + ibsState + ibsCity + cbs) // the whole note, despite its name
	}
}

func itemFields(number int, item fiscal.Item) fields {
	amount := reais(item.Amount)
	f := fields{
		"numero_item":         strconv.Itoa(number),
		"codigo_produto":      latin1(item.Code, 60),
		"descricao":           latin1(item.Description, 120),
		"classificacao":       item.Class,
		"unidade_medida":      inUnits,
		"quantidade_faturada": "1",
		"valor_item":          amount,
		"valor_total_item":    amount,
	}
	f.optional("cfop", item.CFOP)
	f["icms_situacao_tributaria"] = icmsNotTaxed
	if applies(item.ICMS) {
		f["icms_situacao_tributaria"], f["icms_base_calculo"] = icmsTaxed, amount
		f["icms_aliquota"], f["icms_valor"] = percent(item.ICMS.Rate), reais(item.ICMS.Amount)
	}
	for name, tax := range map[string]fiscal.Tax{"pis": item.PIS, "cofins": item.COFINS, "fust": item.FUST, "funttel": item.FUNTTEL} {
		if applies(tax) {
			f[name+"_base_calculo"], f[name+"_aliquota_porcentual"], f[name+"_valor"] = amount, percent(tax.Rate), reais(tax.Amount)
		}
	}
	if applies(item.PIS) {
		f["pis_situacao_tributaria"] = basicRate
	}
	if applies(item.COFINS) {
		f["cofins_situacao_tributaria"] = basicRate
	}
	if hasTaxesOnTop(item) {
		f["ibs_cbs_situacao_tributaria"], f["ibs_cbs_classificacao_tributaria"] = ibsCBSTaxed, ibsCBSFullyTaxedClass
		f["ibs_cbs_base_calculo"], f["ibs_valor"] = amount, reais(item.IBSState.Amount+item.IBSCity.Amount)
		for name, tax := range map[string]fiscal.Tax{"ibs_uf": item.IBSState, "ibs_mun": item.IBSCity, "cbs": item.CBS} {
			f[name+"_aliquota"], f[name+"_valor"] = percent(tax.Rate), reais(tax.Amount)
		}
	}
	return f
}

func applies(tax fiscal.Tax) bool { return tax != fiscal.Tax{} }

func hasTaxesOnTop(item fiscal.Item) bool {
	return applies(item.IBSState) || applies(item.IBSCity) || applies(item.CBS)
}
