package orm

import (
	"database/sql"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/shopspring/decimal"
)

func TestSqlx(t *testing.T) {
	underEach(t, func(t *testing.T, plain *sql.DB) {
		db := sqlx.NewDb(plain, "mergetree")
		type order struct {
			ID     int
			UserID int `db:"user_id"`
			Amount decimal.Decimal
			Status string
		}
		var one order
		err := db.Get(&one, "SELECT * FROM orders WHERE id = ?", 1)
		expect(t, "{1 1 10.5 paid}")(one, err)

		var names []string
		query, args, _ := sqlx.In("SELECT name FROM users WHERE id IN (?) AND age > ? ORDER BY id", []int{1, 2, 4}, 25)
		err = db.Select(&names, db.Rebind(query), args...)
		expect(t, "[ann dee]")(names, err)

		named, err := db.PrepareNamed("SELECT id::::String FROM orders WHERE user_id = :user_id AND status = :status")
		if err != nil {
			t.Fatal(err)
		}
		defer named.Close()
		err = named.Select(&names, order{UserID: 1, Status: "open"})
		expect(t, "[2]")(names, err)

		prepared, err := db.Preparex("SELECT u.id, c.name AS company FROM users u JOIN companies c ON (c.id = u.company_id) WHERE u.id = ?")
		if err != nil {
			t.Fatal(err)
		}
		defer prepared.Close()
		for id, want := range map[int]string{1: "map[company:Acme id:1]", 2: "map[company:Globex id:2]"} {
			row := map[string]any{}
			expect(t, want)(row, prepared.QueryRowx(id).MapScan(row))
		}
	}, "dialect=clickhouse", "dialect=mysql")
}

func TestAnUnmatchedRowHoldsDefaultsUnlessAskedOtherwise(t *testing.T) {
	for keys, want := range map[string]string{"join_use_nulls=0": "{0 true}", "join_use_nulls=1": "{0 false}"} {
		var id sql.NullInt64
		err := sqlx.NewDb(open(t, keys), "mergetree").Get(&id, "SELECT c.id FROM users u LEFT JOIN companies c ON c.id = u.company_id WHERE u.id = 3")
		expect(t, want)(id, err)
	}
}

func TestClashingColumnsOfAJoin(t *testing.T) {
	for keys, want := range map[string]string{"dialect=clickhouse": "[id companies.id]", "dialect=mysql": "[id id]"} {
		row := sqlx.NewDb(open(t, keys), "mergetree").QueryRowx("SELECT users.id, companies.id FROM users JOIN companies ON companies.id = company_id WHERE users.id = 4")
		expect(t, want)(row.Columns())
		expect(t, "[4 1]")(row.SliceScan())
	}
}
