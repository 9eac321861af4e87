package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"tronco/internal/platform/mysqltest"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/demo"
)

// The columns have the types that SipPulse gives them. The file's repeated rows have no place under a key.
const loadSwitch = `CREATE DATABASE pulse; USE pulse;
	CREATE TABLE cdrs (id bigint AUTO_INCREMENT PRIMARY KEY, accountcode varchar(128), call_start_time datetime, duration varchar(255), duration_block int,
		service varchar(32), service_type varchar(32), src_uri varchar(255), dst_uri varchar(255), rate double, price double, src_ip varchar(64));
	LOAD DATA INFILE '%s' IGNORE INTO TABLE cdrs FIELDS TERMINATED BY ',' IGNORE 1 LINES`

const storedCalls = "SELECT count(*), sum(sell_micros), (SELECT count(*) FROM rating.held_calls) FROM rating.rated_calls"

// timePull pulls the month from MariaDB, beside importing its file, each into a new database.
func timePull(ctx context.Context, dir string, size demo.Size) (err error) {
	month, calls, pulled := calendar.Date(2026, 9, 1).Month(), filepath.Join(dir, "calls.csv"), filepath.Join(dir, "pulled.yaml")
	if err := errors.Join(writeMonth(dir, demo.NewCarrier(*seed, size, month), month),
		os.WriteFile(pulled, []byte("sources: [{name: pulse, database: {dsn_env: BENCH_DSN, table: cdrs}}]"), 0o600)); err != nil {
		return err
	}
	server, err := mysqltest.Start(ctx, dir, "--innodb-buffer-pool-size=512M")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	if err := errors.Join(server.Exec(ctx, "", fmt.Sprintf(loadSwitch, calls)), os.Setenv("BENCH_DSN", server.DSN("root", "pulse"))); err != nil {
		return err
	}
	forgetPeakMemory()
	pull := []string{"cdr", "pull", "--source", "pulse"}
	yardstick := &step{name: "Y: import of the file", args: []string{"cdr", "import", "--source", "pulse", calls}}
	steps := []*step{
		{name: "pull", limit: 2, args: pull}, {name: "pull with nothing new", args: pull},
		{name: "reconcile a day", args: []string{"cdr", "reconcile", "--source", "pulse", "--from", (month.First() + 14).String()}},
	}
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		var stored [2]string
		for i, timed := range [][]*step{{yardstick}, steps} {
			r, err := newRound(ctx, dir)
			if err != nil {
				return err
			}
			r.run(ctx, "migrate")
			r.run(ctx, "apply", filepath.Join(dir, "setup.yaml"))
			r.run(ctx, "apply", pulled)
			for _, s := range timed {
				r.psql(ctx, &step{}, "CHECKPOINT")
				r.tronco(ctx, s)
			}
			stored[i] = r.psql(ctx, &step{}, storedCalls)
			if err := errors.Join(r.err, r.server.Close()); err != nil {
				return err
			}
		}
		if stored[0] != stored[1] {
			return fmt.Errorf("the file stored %q, and the pull %q", stored[0], stored[1])
		}
	}
	fmt.Printf("\n%d calls from MariaDB on this machine; median of %d rounds\n\n", size.Calls, *rounds)
	return report(yardstick, steps)
}
