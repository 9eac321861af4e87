package sippulsetest

import (
	"maps"
	"slices"
	"strings"
)

func (s *Server) locked() (unlock func()) {
	s.mutex.Lock()
	return s.mutex.Unlock
}

func recordOf(code string) Record {
	username, domain, _ := strings.Cut(code, "@")
	return Record{"username": username, "domain": domain}
}

// Put sets fields of a subscriber, as an operator would. It makes one that is missing.
func (s *Server) Put(code string, fields Record) {
	defer s.locked()()
	if s.subscribers[code] == nil {
		made := s.stored(recordOf(code))
		for _, slot := range slotsOf(shapes["subscriber"]) {
			if slot.required {
				made[slot.name] = map[string]string{"b": "true", "i": "0", "d": "0.0"}[slot.kind]
			}
		}
		s.subscribers[code] = made
	}
	maps.Copy(s.subscribers[code], fields)
}

// SetDIDs replaces a subscriber's numbers, as an operator would.
func (s *Server) SetDIDs(code string, aliases ...string) {
	defer s.locked()()
	s.dids = slices.DeleteFunc(s.dids, func(did Record) bool { return did.code() == code })
	for _, alias := range aliases {
		did := s.stored(recordOf(code))
		did["aliasUsername"], did["didToRuri"], did["reverseBilling"] = alias, "false", "false"
		s.dids = append(s.dids, did)
	}
}

// Delete removes a subscriber and its numbers, as an operator would.
func (s *Server) Delete(code string) {
	s.SetDIDs(code)
	defer s.locked()()
	delete(s.subscribers, code)
}

// Subscriber returns a subscriber's fields, or nil.
func (s *Server) Subscriber(code string) Record {
	defer s.locked()()
	return maps.Clone(s.subscribers[code])
}

// DIDs returns a subscriber's numbers as they were written, in order.
func (s *Server) DIDs(code string) (aliases []string) {
	defer s.locked()()
	for _, did := range s.dids {
		if did.code() == code {
			aliases = append(aliases, did["aliasUsername"])
		}
	}
	slices.Sort(aliases)
	return aliases
}

// Writes returns the operations that have changed or reloaded anything since it was last called.
func (s *Server) Writes() (names []string) {
	defer s.locked()()
	names, s.writes = s.writes, nil
	return names
}

// Passwords returns every subscriber's password that a request has had.
func (s *Server) Passwords() []string {
	defer s.locked()()
	return slices.Clone(s.passwords)
}

// DropReply has the next request of an operation do its work, and then cuts the connection.
func (s *Server) DropReply(operation string) {
	defer s.locked()()
	s.dropping[operation]++
}

// Refuse has an operation fail with a message that also quotes the request's passwords. With no message it works again.
func (s *Server) Refuse(operation, message string) {
	defer s.locked()()
	s.refusing[operation] = message
}
