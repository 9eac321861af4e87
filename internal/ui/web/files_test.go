package web_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tronco/internal/app"
	. "tronco/internal/app/apptest"
	"tronco/internal/platform/programtest"
)

const licence = "%PDF-1.4 a licence"

func TestAFileIsCheckedByItsBytesAndServedOnlyToItsOwners(t *testing.T) {
	t.Parallel()
	tronco, _ := NewAcme(t)
	tronco.Apply(rival)
	folder := filepath.Join(t.TempDir(), "files")
	server := tronco.Serve(app.Settings{Files: folder})
	owner := server.Portal("owner@acme.example", "acme")
	for _, bad := range [][3]string{
		{"logo", `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`, "must be a PNG"}, {"logo", licence, "must be a PNG"},
		{"logo", picture(5000, 1), "4096 pixels"}, {"logo", picture(9, 9)[:20], "valid image"}, {"logo", picture(9, 9) + strings.Repeat(" ", 1<<20), "1 MiB"},
		{"licence", "<html>", "must be a PDF"}, {"licence", "", "empty"}, {"licence", licence + strings.Repeat(" ", 10<<20), "10 MiB"},
	} {
		refused := owner.Open("/files/"+bad[0]+"/edit").Send("file", bad[1])
		tronco.Equal(refused.Status/100, 4)
		tronco.Contains(strings.ToLower(refused.Text()), strings.ToLower(bad[2]))
	}
	stored := func() int { return len(must(filepath.Glob(folder + "/*"))) }
	tronco.Equal(stored(), 0)

	owner.Open("/files/licence/edit").Send("file", licence).Shows("Saved")
	served := owner.Open("/files/licence")
	tronco.Equal([]string{served.Body, served.Header.Get("Content-Type"), served.Header.Get("X-Content-Type-Options")}, []string{licence, "application/pdf", "nosniff"})
	tronco.Equal(server.Portal("admin@example.com", "").Open("/resellers/acme/files/licence").Body, licence)
	server.At("acme").Open("/files/licence").Hides(licence)
	server.At("acme").Open("/brand/licence").Says(404)
	server.Portal("ana@cliente.example", "acme", "--customer", customerDocument).Open("/files/licence").Says(404)
	server.Portal("owner@rival.example", "rival").Open("/files/licence").Says(404)
	tronco.Equal(must(os.Stat(folder)).Mode().Perm(), "-rwx------")

	tronco.Equal(stored(), 1)
	owner.Open("/files/licence/remove").Send().Shows("Removed")
	owner.Open("/files/licence").Says(404)
}

func TestAnUploadThatCannotBeImportedSaysSo(t *testing.T) {
	t.Parallel()
	tronco, server := serveAcme(t)
	tronco.SQL("ALTER TABLE rating.cdr_imports ADD CHECK (false)")
	admin := server.Portal("admin@example.com", "")
	upload := admin.Open("/uploads/new").Send("file", "id,accountcode,call_start_time,duration,callee\n1,shop,2027-05-03 10:00:00,60,"+Landline).Shows()
	tronco.Eventually("the last attempt", func() bool { return strings.Contains(admin.Open(upload.Path).Text(), "could not finish this import") })
	admin.Open("/jobs").Shows("import_upload")
}

func freePort(t *testing.T) int {
	t.Helper()
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer func() { must(0, listener.Close()) }()
	return listener.Addr().(*net.TCPAddr).Port
}

// seaweed starts SeaweedFS with one private bucket, and returns the address of its S3 service.
func seaweed(t *testing.T, tronco *Tronco) Client {
	t.Helper()
	keys := tronco.File(`{"identities": [{"name": "tronco", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin", "Read", "Write", "List"]}]}`)
	s3 := freePort(t)
	args := []string{"server", "-s3", "-ip=127.0.0.1", "-dir=" + t.TempDir(), "-s3.config=" + keys, fmt.Sprint("-s3.port=", s3), "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16", "-master.telemetry=false"}
	ports := []int{s3}
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		ports = append(ports, freePort(t))
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[len(ports)-1]))
	}
	weed := exec.CommandContext(t.Context(), programtest.Program(t, "weed"), args...)
	must(0, weed.Start())
	t.Cleanup(func() {
		_ = weed.Wait() // the end of the test has killed it, which leaves its sockets behind
		for _, port := range ports {
			for _, socket := range must(filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-%d.sock", port))) {
				must(0, os.Remove(socket))
			}
		}
	})
	stranger := Client{Tronco: tronco, URL: fmt.Sprint("http://127.0.0.1:", s3)}
	tronco.Eventually("SeaweedFS", func() bool { return stranger.Do("GET //", "").Status == http.StatusForbidden })
	return stranger
}

func TestFilesInABucket(t *testing.T) {
	tronco, _ := NewAcme(t, Subscription("shop", "metered"))
	stranger := seaweed(t, tronco)
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	server := tronco.Serve(app.Settings{Files: "s3://tronco?region=sa-east-1&use_path_style=true&response_checksum_validation=when_required&endpoint=" + stranger.URL})
	admin := server.Portal("admin@example.com", "")

	admin.Open("/resellers/acme/files/licence/edit").Send("file", licence).Shows("Saved")
	tronco.Equal(admin.Open("/resellers/acme/files/licence").Body, licence)
	stranger.Do("GET //tronco/"+tronco.SQL("SELECT public_id FROM files.objects"), "").Is(http.StatusForbidden)

	// Large enough to go in several parts.
	calls := "id,accountcode,call_start_time,duration,callee\n" + strings.Repeat("9,shop,2027-05-02 09:00:00,0,"+Landline+"\n", 150_000) + "1,shop,2027-05-03 10:00:00,60," + Landline
	upload := admin.Open("/uploads/new").Send("file", calls).Shows()
	tronco.Eventually("the import", func() bool { return !strings.Contains(admin.Open(upload.Path).Text(), "Rating the calls") })
	admin.Open(upload.Path).Shows("150,001 rows were read", "Rated 1")
}
