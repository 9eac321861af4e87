package database

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// InTwoTrips is Transact for work that is run so often that the trips to the server cost more than its statements.
// What read queues goes out with BEGIN. Once the results are in, what write queues goes out with COMMIT.
func (db *DB) InTwoTrips(ctx context.Context, scope Scope, read func(*pgx.Batch), write func(*pgx.Batch) error) error {
	return explain(db.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		var first, second pgx.Batch
		first.Queue(beginWriting)
		first.Queue(scope.statement() + writingSettings)
		read(&first)
		err := conn.SendBatch(ctx, &first).Close()
		if err == nil {
			err = write(&second)
		}
		if second.Queue("COMMIT"); err == nil {
			err = conn.SendBatch(ctx, &second).Close()
		}
		if err != nil {
			_, _ = conn.Exec(ctx, "ROLLBACK") // failing that, the pool closes the connection
		}
		return err
	}))
}

// Send runs in one trip whatever queue puts in a batch.
func (db *DB) Send(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	if queue(&batch); batch.Len() == 0 {
		return nil
	}
	return db.SendBatch(ctx, &batch).Close()
}

// Collect gives use the rows of a queued query, whose columns are the fields of Row in order.
func Collect[Row any](query *pgx.QueuedQuery, use func([]Row)) {
	query.Query(func(rows pgx.Rows) error {
		collected, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
		if err == nil {
			use(collected)
		}
		return err
	})
}
