package focustest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"tronco/internal/platform/remote/remotetest"
)

var (
	referencePattern = regexp.MustCompile(`^[0-9A-Za-z]+$`)
	reasonPattern    = text(15, 255)
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v2/nfcom", s.submit)
	mux.HandleFunc("GET /v2/nfcom/{reference}", s.withNote(s.read))
	mux.HandleFunc("DELETE /v2/nfcom/{reference}", s.withNote(s.cancel))
	mux.HandleFunc("GET /arquivos/{reference}/nfcom.xml", s.withNote(writeXML))
	mux.HandleFunc("GET /arquivos/{reference}/danfecom.pdf", s.withNote(writePDF))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, password, _ := r.BasicAuth(); token != s.Token || password != "" {
			refuse(w, http.StatusForbidden, "permissao_negada", "Token inválido: "+token)
			return
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		mux.ServeHTTP(w, r)
	})
}

func (s *Server) withNote(handle func(http.ResponseWriter, *http.Request, *record)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if held := s.find(r.PathValue("reference")); held != nil {
			handle(w, r, held)
		} else {
			refuse(w, http.StatusNotFound, "nao_encontrado", "NFCom não encontrada")
		}
	}
}

func (s *Server) submit(w http.ResponseWriter, r *http.Request) {
	reference := r.URL.Query().Get("ref")
	note, items, err := decode(r.Body)
	if err != nil || !referencePattern.MatchString(reference) {
		refuse(w, http.StatusBadRequest, "requisicao_invalida", "Referência ou JSON inválido")
		return
	}
	held := s.find(reference)
	if held != nil && held.Status != Rejected {
		refuse(w, http.StatusUnprocessableEntity, "nfe_autorizada", "Nota já autorizada")
		return
	}
	if problems := schemaProblems(note, items); len(problems) > 0 {
		refuse(w, http.StatusUnprocessableEntity, "erro_validacao_schema", "Erro na validação do Schema XML.", problems...)
		return
	}
	if held == nil {
		held = &record{}
		s.notes = append(s.notes, held)
	}
	*held = s.decide(reference, note, items)
	remotetest.Reply(w, http.StatusAccepted, map[string]string{"cnpj_emitente": held.issuer, "ref": reference, "status": "processando_autorizacao"})
}

func (s *Server) read(w http.ResponseWriter, _ *http.Request, held *record) {
	remotetest.Reply(w, http.StatusOK, s.describe(held))
}

func (s *Server) cancel(w http.ResponseWriter, r *http.Request, held *record) {
	answer := func(status string, v verdict) {
		remotetest.Reply(w, http.StatusOK, map[string]string{"status": status, "status_sefaz": v.code, "mensagem_sefaz": v.words})
	}
	var request fields
	switch err := json.NewDecoder(r.Body).Decode(&request); {
	case err != nil || !reasonPattern.MatchString(request["justificativa"]):
		refuse(w, http.StatusBadRequest, "requisicao_invalida", "A justificativa deve ter de 15 a 255 caracteres")
	case held.Status != Authorised:
		refuse(w, http.StatusUnprocessableEntity, "nao_autorizado", "NFCom não autorizada")
	case s.refuseCancelling:
		answer("erro_cancelamento", verdict{"220", "Rejeição: prazo de cancelamento vencido"})
	case held.Replaces != "":
		answer("erro_cancelamento", verdict{otherRejection, "Rejeição: NFCom de substituição não pode ser cancelada"})
	default:
		held.Status, held.verdict = Cancelled, verdict{"135", "Evento registrado"}
		answer(Cancelled, held.verdict)
	}
}

func (s *Server) describe(held *record) map[string]string {
	reply := map[string]string{
		"cnpj_emitente": held.issuer, "ref": held.Reference, "status": held.Status,
		"status_sefaz": held.verdict.code, "mensagem_sefaz": held.verdict.words,
	}
	if held.Status != Rejected {
		folder := s.URL + "/arquivos/" + held.Reference
		reply["chave"], reply["modelo"], reply["serie"], reply["numero"] = "NFCom"+held.Key, "62", "1", strconv.Itoa(held.number)
		reply["caminho_xml"], reply["caminho_danfecom"] = folder+"/nfcom.xml", folder+"/danfecom.pdf"
	}
	return reply
}

func writeXML(w http.ResponseWriter, _ *http.Request, held *record) {
	_, _ = fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?><nfcomProc xmlns="http://www.portalfiscal.inf.br/nfcom">`+
		`<NFCom><infNFCom Id="NFCom%s"/></NFCom></nfcomProc>`, held.Key)
}

func writePDF(w http.ResponseWriter, _ *http.Request, held *record) {
	_, _ = fmt.Fprintf(w, "%%PDF-1.4\n%% DANFE-COM %s\n%%%%EOF\n", held.Key)
}

func refuse(w http.ResponseWriter, status int, code, message string, problems ...string) {
	details := make([]fields, len(problems))
	for i, problem := range problems {
		details[i] = fields{"mensagem": problem}
	}
	remotetest.Reply(w, status, map[string]any{"codigo": code, "mensagem": message, "erros": details})
}
