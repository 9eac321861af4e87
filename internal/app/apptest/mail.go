package apptest

import (
	"bufio"
	"io"
	"mime/quotedprintable"
	"net"
	"net/textproto"
	"strings"
	"testing"

	"tronco/internal/platform/dbtest"
)

// MailServer takes mail, but turns the first connection away, and knows no address that starts with nobody@.
func MailServer(tb testing.TB) (address string, mails chan string) {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	dbtest.Must(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	mails = make(chan string, 100)
	go func() {
		for greeting := "421 later"; ; greeting = "220 ready" {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			talk := textproto.NewConn(connection)
			for reply := greeting; talk.PrintfLine("%s", reply) == nil; {
				command, err := talk.ReadLine()
				if err != nil {
					break
				}
				switch reply = "250 ok"; {
				case command == "DATA" && talk.PrintfLine("354 go on") == nil:
					mail, _ := io.ReadAll(quotedprintable.NewReader(bufio.NewReader(talk.DotReader())))
					mails <- string(mail)
				case strings.HasPrefix(command, "RCPT TO:<nobody@"):
					reply = "550 no such user"
				case command == "QUIT":
					reply = "221 bye"
				}
			}
			_ = talk.Close()
		}
	}()
	return listener.Addr().String(), mails
}
