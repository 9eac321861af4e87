package cdrfolder_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/connector/cdrfolder"
	"tronco/internal/platform/dbtest"
)

type watched struct {
	*Tronco
	dir string
}

func watch(t *testing.T, format string) watched {
	t.Helper()
	t.Parallel()
	tronco, setup := NewAcme(t, Subscription("a", "metered"))
	w := watched{tronco, t.TempDir()}
	tronco.Apply(tronco.Edit(setup, "format: sippulse", "format: "+format+", watch: "+w.dir))
	return w
}

// add appends to a file, as of the installation's time.
func (w watched) add(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	dbtest.Must(w, err)
	_, err = file.WriteString(text)
	dbtest.Must(w, errors.Join(err, file.Close(), os.Chtimes(path, w.Clock(), w.Clock())))
}

// look returns, of the imports that a look at the folder makes, how many rows each rated, found again and rejected.
func (w watched) look() string {
	w.Helper()
	last := w.SQL("SELECT coalesce(max(id), 0) FROM rating.cdr_imports")
	dbtest.Must(w, cdrfolder.ImportAll(w.Context(), w.DB, Operator, w.Clock()))
	w.Wait(time.Second)
	return w.SQL("SELECT string_agg(concat_ws(' ', file_name, rated, duplicate, rejected), ', ' ORDER BY id) FROM rating.cdr_imports WHERE id > %s", last)
}

func asterisk(n int) string {
	return fmt.Sprintf(`"a","100","%s","out","""Ana"" <100>","SIP/100-%08x","SIP/trunk-1","Dial","x","2027-06-01 10:00:%02d","","",65,60,"ANSWERED","DOCUMENTATION","1780000000.%[2]d",""`+"\n", Landline, n, n)
}

func TestAGrowingMasterFileIsReadOnlyWhereItGrew(t *testing.T) {
	w := watch(t, "asterisk")
	w.add("Master.csv", asterisk(1)+asterisk(2)+asterisk(3)[:60])
	w.Equal(w.look(), "Master.csv 2 0 0")
	w.Equal(w.look(), "")
	w.add("Master.csv", asterisk(3)[60:]+"broken,2027-06-01 10:00:00,1,2\n"+asterisk(4))
	w.Equal(w.look(), "Master.csv 2 0 1")
	w.Equal(w.SQL("SELECT (SELECT line FROM rating.rejected_rows), max(line) FROM rating.rated_calls"), "4 5")

	// Rotated between two looks, with a last call that was not seen, and already longer than it was.
	w.add("Master.csv", asterisk(5))
	dbtest.Must(t, os.Rename(filepath.Join(w.dir, "Master.csv"), filepath.Join(w.dir, "Master.csv.1")))
	for n := range 8 {
		w.add("Master.csv", asterisk(10+n))
	}
	w.Equal(w.look(), "Master.csv 8 0 0, Master.csv.1 1 4 1")
	dbtest.Must(t, errors.Join(os.Truncate(filepath.Join(w.dir, "Master.csv"), 0), os.Remove(filepath.Join(w.dir, "Master.csv.1"))))
	w.add("Master.csv", asterisk(20))
	w.Equal(w.look(), "Master.csv 1 0 0")
	w.Equal(w.SQL("SELECT name FROM rating.watched_files"), "Master.csv")
}

func TestFilesWithAHeaderOrThatMustBeWhole(t *testing.T) {
	w := watch(t, "sippulse")
	const header = "Relatório\r\nduration;id;accountcode;call_start_time;callee\r\n"
	row := func(id int) string { return fmt.Sprintf("60;%d;a;2027-06-01 10:00:00;%s", id, Landline) }
	w.add("day.csv", header)
	w.Equal(w.look(), "day.csv 0 0 0")
	w.add("day.csv", row(1)+"\r\n"+row(2))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte(header + row(3)))
	dbtest.Must(t, errors.Join(err, zipper.Close()))
	w.add("old.csv.gz", zipped.String())
	for _, name := range []string{"copy.csv.part", ".day.csv.swp", "README"} {
		w.add(name, header+row(9)+"\n")
	}
	w.add("notes.txt", "nothing here\n")
	w.Equal(w.look(), "day.csv 1 0 0")
	w.add("notes.txt", "nor here\n")
	w.Equal(w.look(), "")
	w.Equal(w.SQL("SELECT data ->> 'name' FROM integration.events WHERE type = 'file.failed'"), "notes.txt")
	w.Wait(time.Minute)
	w.Equal(w.look(), "day.csv 1 0 0, old.csv.gz 1 0 0")
	w.add("day.csv", "\r\n"+row(4)+"\r\n")
	w.Equal(w.look(), "day.csv 1 1 0")
	w.Equal(w.SQL("SELECT line FROM rating.rated_calls WHERE id_number = 4"), 5)

	w.add("day.csv", row(5)+"\r\n")
	admin := w.Serve(app.Settings{}).As(w.User("admin@example.com", ""))
	w.Eventually("the server to look", func() bool { return admin.Get("/calls").Field("items.*.id") == "1 2 3 4 5" })
	admin.Get("/watched-files?failed=true").Is(200, "notes.txt", "not in the sippulse format")
}
