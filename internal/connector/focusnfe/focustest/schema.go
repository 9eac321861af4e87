package focustest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tronco/internal/value/money"
)

type fields map[string]string

// cents reads an amount that has passed the schema. A missing one is zero.
func (f fields) cents(name string) money.Cents {
	value, _ := strconv.ParseInt(strings.Replace(f[name], ".", "", 1), 10, 64)
	return money.Cents(value)
}

func decode(body io.Reader) (note fields, items []fields, err error) {
	var raw map[string]json.RawMessage
	err = json.NewDecoder(body).Decode(&raw)
	note = fields{}
	for name, value := range raw {
		if name == "itens" {
			err = errors.Join(err, json.Unmarshal(value, &items))
			continue
		}
		var content string
		err = errors.Join(err, json.Unmarshal(value, &content))
		note[name] = content
	}
	return note, items, err
}

// A rule gives the shape of some fields, named with spaces between. A name that ends in ! is required.
type rule struct {
	names string
	shape *regexp.Regexp
}

func shape(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

func text(least, most int) *regexp.Regexp { return shape(fmt.Sprintf(`[ -ÿ]{%d,%d}`, least, most)) }

var amount = shape(`(0|[1-9]\d{0,12})\.\d\d`)

var noteRules = []rule{
	{"data_emissao!", shape(`20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d[-+]\d\d:00`)},
	{"data_inicio_contrato data_vencimento_fatura", shape(`\d{4}-\d\d-\d\d`)},
	{"data_faturamento", shape(`\d{6}`)},
	{"numero_site", shape(`\d`)},
	{"finalidade_nfcom", shape(`[034]`)},
	{"tipo_faturamento", shape(`[012]`)},
	{"tipo_servico!", shape(`[1-7]`)},
	{"tipo_assinante!", shape(`[1-8]|99`)},
	{"indicador_prepago", shape(`1`)},
	{"indicador_ie_destinatario!", shape(`[129]`)},
	{"inscricao_estadual_destinatario", shape(`\d{2,14}|ISENTO`)},
	{"municipio! codigo_municipio_destinatario!", shape(`\d{7}`)},
	{"cnpj_emitente! cnpj_destinatario", shape(`[0-9A-Z]{12}\d\d`)},
	{"cpf_destinatario", shape(`\d{11}`)},
	{"nome_destinatario! logradouro_destinatario! bairro_destinatario! municipio_destinatario!", text(2, 60)},
	{"numero_destinatario! complemento_destinatario", text(1, 60)},
	{"cep_destinatario!", shape(`\d{8}`)},
	{"uf_destinatario!", shape(`[A-Z]{2}`)},
	{"codigo_assinante!", text(1, 15)},
	{"numero_contato_assinante", text(1, 20)},
	{"codigo_barras", shape(`\d{1,48}`)},
	{"chave_nfcom_original", shape(`\d{6}[0-9A-Z]{12}\d{26}`)},
	{"motivo_substituicao", shape(`[1-5]`)},
	{"valor_produtos valor_total ibs_cbs_base_calculo ibs_cbs_valor_total", amount},
	{"ibs_uf_valor_total ibs_mun_valor_total ibs_valor_total cbs_valor_total", amount},
}

var itemRules = []rule{
	{"numero_item!", shape(`[1-9]\d{0,2}`)},
	{"codigo_produto!", text(1, 60)},
	{"descricao!", text(1, 120)},
	{"classificacao!", shape(`\d{7}`)},
	{"cfop", shape(`[56]30[1-7]|7301|5933|1205`)},
	{"unidade_medida!", shape(`[1-4]`)},
	{"quantidade_faturada!", shape(`\d{1,11}`)},
	{"icms_situacao_tributaria!", shape(`00|20|40|41|51|90`)},
	{"pis_situacao_tributaria cofins_situacao_tributaria", shape(`0[126-9]|49`)},
	{"ibs_cbs_situacao_tributaria", shape(`\d{3}`)},
	{"ibs_cbs_classificacao_tributaria", shape(`\d{6}`)},
	{"icms_aliquota pis_aliquota_porcentual cofins_aliquota_porcentual fust_aliquota_porcentual funttel_aliquota_porcentual", shape(`\d{1,3}\.\d\d`)},
	{"ibs_uf_aliquota ibs_mun_aliquota cbs_aliquota", shape(`\d{1,3}\.\d{2,4}`)},
	{"icms_base_calculo pis_base_calculo cofins_base_calculo fust_base_calculo funttel_base_calculo ibs_cbs_base_calculo", amount},
	{"icms_valor pis_valor cofins_valor fust_valor funttel_valor ibs_uf_valor ibs_mun_valor ibs_valor cbs_valor", amount},
	{"valor_item! valor_total_item!", amount},
}

func schemaProblems(note fields, items []fields) []string {
	problems := problemsOf(note, noteRules)
	if (note["cpf_destinatario"] == "") == (note["cnpj_destinatario"] == "") {
		problems = append(problems, "informe cpf_destinatario ou cnpj_destinatario.")
	}
	if len(items) < 1 || len(items) > 990 {
		problems = append(problems, "itens deve ter de 1 a 990 itens.")
	}
	for _, item := range items {
		problems = append(problems, problemsOf(item, itemRules)...)
	}
	slices.Sort(problems)
	return problems
}

// problemsOf also refuses a field that it does not know, so that a misspelt name is noticed.
func problemsOf(object fields, rules []rule) (problems []string) {
	known := map[string]bool{}
	for _, rule := range rules {
		for marked := range strings.FieldsSeq(rule.names) {
			name, required := strings.CutSuffix(marked, "!")
			known[name] = true
			value, present := object[name]
			if (present || required) && (!rule.shape.MatchString(value) || value != strings.TrimSpace(value)) {
				problems = append(problems, name+" ausente ou inválido.")
			}
		}
	}
	for name := range object {
		if !known[name] {
			problems = append(problems, name+" desconhecido.")
		}
	}
	return problems
}
