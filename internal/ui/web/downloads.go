package web

import (
	"io"

	"tronco/internal/domain/files"
	"tronco/internal/ui/kit"
	"tronco/internal/ui/paper"
)

type file struct {
	files.File
	content io.ReadCloser
}

func opened(f files.File, content io.ReadCloser, err error) (file, error) {
	return file{f, content}, err
}

// sending has a file sent in the page's place.
func (c *request) sending(open func() (file, error)) kit.Page {
	c.instead = func() error {
		f, err := open()
		if err == nil {
			c.SendFile(f.File, f.content)
		}
		return err
	}
	return kit.Page{}
}

func (c *request) printer() paper.Printer {
	return paper.Printer{DB: c.db, Files: c.Files, Actor: c.actor, Now: c.now}
}

func (c *request) printing(name string, render func(paper.Printer) ([]byte, error)) kit.Page {
	return c.sending(func() (f file, err error) {
		err = c.LongReads.Run(c.ctx, c.actor, func() error {
			content, err := render(c.printer())
			f.File, f.content = paper.AsFile(name, content)
			return err
		})
		return f, err
	})
}

func documentPDF(c *request) kit.Page {
	number := c.document().Number
	return c.printing(number, func(p paper.Printer) ([]byte, error) { return p.Document(c.ctx, number, c.query("calls") != "") })
}

func payoutPDF(c *request) kit.Page {
	month := c.monthParam()
	return c.printing(c.slug+"-"+month.String(), func(p paper.Printer) ([]byte, error) { return p.Payout(c.ctx, c.slug, month) })
}
