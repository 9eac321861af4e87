package focustest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/value/accesskey"
	"tronco/internal/value/money"
	"tronco/internal/value/taxid"
)

// verdict is the authority's code and words. A check that finds nothing wrong returns the zero one.
type verdict struct{ code, words string }

// otherRejection stands in where the rule's own code is not known.
const otherRejection = "999"

func rejection(code, words string) verdict { return verdict{code, "Rejeição: " + words} }

var states = map[string]string{
	"11": "RO", "12": "AC", "13": "AM", "14": "RR", "15": "PA", "16": "AP", "17": "TO", "21": "MA", "22": "PI",
	"23": "CE", "24": "RN", "25": "PB", "26": "PE", "27": "AL", "28": "SE", "29": "BA", "31": "MG", "32": "ES",
	"33": "RJ", "35": "SP", "41": "PR", "42": "SC", "43": "RS", "50": "MS", "51": "MT", "52": "GO", "53": "DF",
}

// StateOf returns the state, such as SP, that a city's IBGE code is in, or nothing.
func StateOf(ibgeCode string) string { return states[ibgeCode[:min(2, len(ibgeCode))]] }

func (s *Server) decide(reference string, note fields, items []fields) record {
	held := record{
		Note: Note{
			Reference: reference, Status: Rejected, Replaces: note["chave_nfcom_original"], Barcode: note["codigo_barras"],
			Prepaid: note["indicador_prepago"] == "1", Value: value(items),
		},
		issuer: note["cnpj_emitente"], recipient: note["cnpj_destinatario"] + note["cpf_destinatario"],
	}
	held.Total = held.Value + sum(items, "ibs_valor") + sum(items, "cbs_valor")
	held.verdict = cmp.Or(checkParties(held, note), checkBilling(held, note), s.checkReplacement(held, note), checkTotals(held, note, items))
	for _, item := range items {
		held.verdict = cmp.Or(held.verdict, checkItem(item, held.Prepaid), checkTaxes(item))
	}
	if len(s.rejections) > 0 {
		held.verdict, s.rejections = verdict{otherRejection, s.rejections[0]}, s.rejections[1:]
	}
	if held.verdict == (verdict{}) {
		s.lastNumber++
		held.Status, held.verdict = Authorised, verdict{"100", "Autorizado o uso da NFCom"}
		held.number, held.Key = s.lastNumber, s.newKey(note, s.lastNumber)
	}
	return held
}

func (s *Server) newKey(note fields, number int) string {
	const modelAndSeries, emissionSiteAndCode = "62001", "107654321"
	issued := note["data_emissao"]
	first43 := fmt.Sprintf("%s%s%s%s%09d%s",
		note["municipio"][:2], issued[2:4]+issued[5:7], note["cnpj_emitente"], modelAndSeries, number, emissionSiteAndCode)
	digit := accesskey.CheckDigit(first43)
	if s.keysToSpoil > 0 {
		s.keysToSpoil--
		digit = '0' + (digit-'0'+1)%10
	}
	return first43 + string(digit)
}

func checkParties(held record, note fields) verdict {
	switch {
	case !taxid.ID(held.issuer).Valid() || !taxid.ID(held.recipient).Valid():
		return rejection(otherRejection, "CPF ou CNPJ inválido")
	case StateOf(note["municipio"]) == "":
		return rejection(otherRejection, "município do emitente inexistente")
	case StateOf(note["codigo_municipio_destinatario"]) != note["uf_destinatario"]:
		return rejection("405", "município do destinatário não é da sua UF")
	case note["indicador_ie_destinatario"] == "1" && note["inscricao_estadual_destinatario"] == "":
		return rejection(otherRejection, "contribuinte sem IE")
	}
	return verdict{}
}

func checkBilling(held record, note fields) verdict {
	switch {
	case note["numero_contato_assinante"] == "" || note["data_inicio_contrato"] == "":
		return rejection("537", "faltam os dados do contrato")
	case !held.Prepaid && (held.Barcode == "" || note["data_faturamento"] == "" || note["data_vencimento_fatura"] == ""):
		return rejection("270", "faltam os dados da fatura")
	}
	return verdict{}
}

func (s *Server) checkReplacement(held record, note fields) verdict {
	isReplacement := note["finalidade_nfcom"] == "3"
	isOriginal := func(other *record) bool {
		return other.Key == held.Replaces && other.Status == Authorised && other.recipient == held.recipient
	}
	switch {
	case isReplacement != (held.Replaces != "") || isReplacement != (note["motivo_substituicao"] != ""):
		return rejection(otherRejection, "dados de substituição incompletos")
	case isReplacement && !slices.ContainsFunc(s.notes, isOriginal):
		return rejection(otherRejection, "a NFCom substituída não está autorizada para este destinatário")
	}
	return verdict{}
}

func checkItem(item fields, prepaid bool) verdict {
	quantity, _ := strconv.ParseInt(item["quantidade_faturada"], 10, 64) // the schema has passed it
	switch {
	case !within(5, item.cents("valor_item").Times(quantity, 1), item.cents("valor_total_item")):
		return rejection("435", "total do item difere de quantidade vezes preço")
	case item["cfop"] == "":
		return rejection("540", "item sem CFOP")
	case strings.HasPrefix(item["classificacao"], "05") && !prepaid:
		return rejection("522", "item pré-pago em nota que não é pré-paga")
	case item.cents("ibs_valor") != item.cents("ibs_uf_valor")+item.cents("ibs_mun_valor"):
		return rejection(otherRejection, "ibs_valor difere da soma das partes")
	}
	return verdict{}
}

func checkTaxes(item fields) verdict {
	for _, tax := range []string{"icms", "pis", "cofins", "fust", "funttel", "ibs_uf", "ibs_mun", "cbs"} {
		base := item.cents(tax + "_base_calculo")
		if strings.HasPrefix(tax, "ibs") || tax == "cbs" {
			base = item.cents("ibs_cbs_base_calculo")
		}
		var rate money.Percent
		err := rate.UnmarshalText([]byte(cmp.Or(item[tax+"_aliquota"], item[tax+"_aliquota_porcentual"], "0")))
		if err != nil || !within(1, base.Times(int64(rate), int64(money.HundredPercent)), item.cents(tax+"_valor")) {
			return rejection(otherRejection, tax+"_valor difere de base vezes alíquota")
		}
	}
	return verdict{}
}

func checkTotals(held record, note fields, items []fields) verdict {
	for _, tax := range []string{"ibs_uf", "ibs_mun", "ibs", "cbs"} {
		if note.cents(tax+"_valor_total") != sum(items, tax+"_valor") {
			return rejection(otherRejection, tax+"_valor_total difere da soma dos itens")
		}
	}
	base := sum(items, "ibs_cbs_base_calculo")
	switch {
	case note.cents("valor_produtos") != held.Value || note.cents("valor_total") != held.Value || note.cents("ibs_cbs_base_calculo") != base:
		return rejection(otherRejection, "valor da nota difere da soma dos itens")
	case base != 0 && note.cents("ibs_cbs_valor_total") != held.Total:
		return rejection("365", "total difere do valor com IBS e CBS")
	}
	return verdict{}
}

func value(items []fields) (total money.Cents) {
	for _, item := range items {
		if isDeduction := strings.HasPrefix(item["classificacao"], "5"); isDeduction {
			total -= item.cents("valor_total_item")
		} else {
			total += item.cents("valor_total_item")
		}
	}
	return total
}

func sum(items []fields, name string) (total money.Cents) {
	for _, item := range items {
		total += item.cents(name)
	}
	return total
}

func within(tolerance, a, b money.Cents) bool { return max(a-b, b-a) <= tolerance }
