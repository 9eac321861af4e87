package sippulsetest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type operation struct {
	service, parameters string
	run                 func(s *Server, asked Record) (string, error)
}

const named = "username! domain!"

// addCredit is left out on purpose: the money is tronco's alone.
var operations = map[string]operation{
	"insertSubscriber":      {"SubscriberWS", "subscriber!", (*Server).insertSubscriber},
	"retrieveSubscriber":    {"SubscriberWS", named, (*Server).retrieveSubscriber},
	"updateSubscriber":      {"SubscriberWS", "subscriber!", onSubscriber(update)},
	"removeSubscriber":      {"SubscriberWS", named, onSubscriber(remove)},
	"changePassword":        {"SubscriberWS", named + " actualPassword! newPassword! confirmNewPassword!", onSubscriber(changePassword)},
	"retrievePassword":      {"SubscriberWS", named, onSubscriber(func(_ *Server, found, _ Record) (string, error) { return tag("return", found["password"]), nil })},
	"blockOutgoingCalls":    {"SubscriberWS", named, onSubscriber(setOutgoing("false"))},
	"activateOutgoingCalls": {"SubscriberWS", named, onSubscriber(setOutgoing("true"))},
	"insertDid":             {"DidWS", "did!", onSubscriber(insertDID)},
	"deleteDid":             {"DidWS", "didId:i!", onDID(func(s *Server, at int) { s.dids = slices.Delete(s.dids, at, at+1) })},
	"listByAcc":             {"DidWS", "accountCode!", (*Server).listByAccount},
	"listAvailablesNumbers": {"DidWS", "domain!", func(*Server, Record) (string, error) { return "", nil }},
	"reloadSubscriber":      {"ReloadModulesWS", named, onSubscriber(func(*Server, Record, Record) (string, error) { return "", nil })},
	"reloadDid":             {"ReloadModulesWS", "didId:i!", onDID(func(*Server, int) {})},
}

func (r Record) code() string { return r["username"] + "@" + r["domain"] }

type action func(s *Server, found, asked Record) (string, error)

func onSubscriber(act action) func(*Server, Record) (string, error) {
	return func(s *Server, asked Record) (string, error) {
		if found := s.subscribers[asked.code()]; found != nil {
			return act(s, found, asked)
		}
		return "", errors.New("assinante não encontrado")
	}
}

func onDID(act func(s *Server, at int)) func(*Server, Record) (string, error) {
	return func(s *Server, asked Record) (string, error) {
		at := slices.IndexFunc(s.dids, func(did Record) bool { return did["id"] == asked["didId"] })
		if at < 0 {
			return "", errors.New("DID não encontrado")
		}
		act(s, at)
		return "", nil
	}
}

// stored returns what is kept of a request, under a new id.
func (s *Server) stored(asked Record) Record {
	s.lastID++
	record := maps.Clone(asked)
	maps.DeleteFunc(record, func(name, _ string) bool { return strings.HasPrefix(name, "principal.") })
	record["id"], record["accountCode"] = fmt.Sprint(s.lastID), asked.code()
	return record
}

func (s *Server) insertSubscriber(asked Record) (string, error) {
	for name := range strings.FieldsSeq("username domain password passwordPortal profile ratePlanId resellerId emailAddress countryCode areaCode callLimit blockCollectCalls") {
		if asked[name] == "" {
			return "", fmt.Errorf("campo obrigatório: %s", name)
		}
	}
	if s.subscribers[asked.code()] != nil {
		return "", errors.New("assinante já existe")
	}
	s.subscribers[asked.code()] = s.stored(asked)
	return tag("subscriberId", fmt.Sprint(s.lastID)), nil
}

func (s *Server) retrieveSubscriber(asked Record) (string, error) {
	if s.EmptyIfMissing && s.subscribers[asked.code()] == nil {
		return "", nil
	}
	return onSubscriber(func(_ *Server, found, _ Record) (string, error) {
		shown := maps.Clone(found)
		delete(shown, "password")
		return shown.spell("return", "subscriber"), nil
	})(s, asked)
}

func update(s *Server, found, asked Record) (string, error) {
	if asked["id"] != found["id"] {
		return "", errors.New("id inválido")
	}
	s.subscribers[asked.code()] = s.stored(asked)
	s.subscribers[asked.code()]["id"] = found["id"]
	return "", nil
}

func remove(s *Server, found, _ Record) (string, error) {
	if slices.ContainsFunc(s.dids, func(did Record) bool { return did.code() == found.code() }) {
		return "", errors.New("assinante possui DIDs")
	}
	delete(s.subscribers, found.code())
	return "", nil
}

func changePassword(_ *Server, found, asked Record) (string, error) {
	if asked["actualPassword"] != found["password"] || asked["newPassword"] != asked["confirmNewPassword"] {
		return "", errors.New("senha não confere")
	}
	found["password"] = asked["newPassword"]
	return "", nil
}

func setOutgoing(active string) action {
	return func(_ *Server, found, _ Record) (string, error) {
		if found["activeOutgoingCalls"] == active {
			return "", errors.New("o assinante já está nesse estado")
		}
		found["activeOutgoingCalls"] = active
		return "", nil
	}
}

func insertDID(s *Server, _, asked Record) (string, error) {
	if asked["accountCode"] != asked.code() || asked["aliasUsername"] == "" {
		return "", errors.New("DID inválido")
	}
	if slices.ContainsFunc(s.dids, func(did Record) bool { return did["aliasUsername"] == asked["aliasUsername"] }) {
		return "", errors.New("DID já cadastrado")
	}
	s.dids = append(s.dids, s.stored(asked))
	return tag("didId", fmt.Sprint(s.lastID)), nil
}

func (s *Server) listByAccount(asked Record) (listed string, err error) {
	for _, did := range s.dids {
		if did.code() == asked["accountCode"] {
			listed += did.spell("did", "did")
		}
	}
	return listed, nil
}
