package orm

import (
	"context"
	"database/sql"
	"fmt"
	"testing"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/sqlgraph"
	"entgo.io/ent/schema/field"
)

// These tests make the calls that ent's generated code makes.

type predicate = func(*entsql.Selector)

var (
	toOrders = sqlgraph.NewStep(sqlgraph.From("users", "id"), sqlgraph.To("orders", "id"),
		sqlgraph.Edge(sqlgraph.O2M, false, "orders", "user_id"))
	toCompany = sqlgraph.NewStep(sqlgraph.From("users", "id"), sqlgraph.To("companies", "id"),
		sqlgraph.Edge(sqlgraph.M2O, true, "users", "company_id"))
)

func underEnt(t *testing.T, test func(t *testing.T, driver *entsql.Driver)) {
	underEach(t, func(t *testing.T, db *sql.DB) { test(t, entsql.OpenDB(dialect.MySQL, db)) }, "dialect=mysql", "join_use_nulls=1")
}

func usersWhere(p predicate) *sqlgraph.QuerySpec {
	spec := sqlgraph.NewQuerySpec("users", []string{"id", "name", "admin", "seen_at"}, sqlgraph.NewFieldSpec("id", field.TypeInt))
	spec.Predicate, spec.Order = p, entsql.OrderByField("id").ToFunc()
	return spec
}

func nodeIDs(driver *entsql.Driver, spec *sqlgraph.QuerySpec) (ids []int64, err error) {
	spec.ScanValues = func([]string) ([]any, error) {
		return []any{new(sql.NullInt64), new(sql.NullString), new(sql.NullBool), new(sql.NullTime)}, nil
	}
	spec.Assign = func(columns []string, values []any) error {
		if fmt.Sprint(columns) != "[id name admin seen_at]" { // generated code goes by these names
			return fmt.Errorf("the columns are %v", columns)
		}
		ids = append(ids, values[0].(*sql.NullInt64).Int64)
		return nil
	}
	err = sqlgraph.QueryNodes(context.Background(), driver, spec)
	return ids, err
}

func TestEntPredicates(t *testing.T) {
	hasOrders := func(s *entsql.Selector) { sqlgraph.HasNeighbors(s, toOrders) }
	underEnt(t, func(t *testing.T, driver *entsql.Driver) {
		where := func(p predicate) ([]int64, error) { return nodeIDs(driver, usersWhere(p)) }
		expect(t, "[3]")(where(entsql.FieldEQ("name", awkwardName)))
		expect(t, "[2 5]")(where(entsql.FieldEQ("active", false)))
		expect(t, "[1]")(where(entsql.FieldEQ("seen_at", annSeen)))
		expect(t, "[1 4]")(where(entsql.FieldIn("id", 1, 4)))
		expect(t, "[]")(where(entsql.FieldIn[int]("id")))
		expect(t, "[1 2 3 4 5]")(where(entsql.FieldNotIn[int]("id")))
		expect(t, "[3]")(where(entsql.FieldIsNull("company_id")))
		expect(t, "[3]")(where(entsql.FieldContains("name", `x\`)))
		expect(t, "[]")(where(entsql.FieldHasPrefix("name", "a_")))
		expect(t, "[2]")(where(entsql.FieldEqualFold("name", "bOB")))
		expect(t, "[2]")(where(entsql.FieldContainsFold("name", "BO")))
		expect(t, "[1 2 4]")(where(hasOrders))
		expect(t, "[3 5]")(where(entsql.NotPredicates(hasOrders)))
		expect(t, "[1 2 4 5]")(where(entsql.OrPredicates(hasOrders, entsql.FieldGT("age", 50))))
		expect(t, "[1]")(where(func(s *entsql.Selector) { sqlgraph.HasNeighborsWith(s, toOrders, entsql.FieldEQ("status", "open")) }))
		expect(t, "[1 4]")(where(func(s *entsql.Selector) { sqlgraph.HasNeighborsWith(s, toCompany, entsql.FieldEQ("name", "Acme")) }))
		expect(t, "[1 2 3 4 5]")(where(func(s *entsql.Selector) { s.ForUpdate(entsql.WithLockAction(entsql.NoWait)) }))
		expect(t, "[1 2 3 4 5]")(where(func(s *entsql.Selector) { s.ForShare() }))
	})
}

func TestEntPagesAndOrders(t *testing.T) {
	underEnt(t, func(t *testing.T, driver *entsql.Driver) {
		page := usersWhere(nil)
		page.Offset, page.Unique = 3, true
		expect(t, "[4 5]")(nodeIDs(driver, page))
		orderedBy := func(order predicate) ([]int64, error) {
			spec := usersWhere(nil)
			spec.Order = func(s *entsql.Selector) { order(s); s.OrderBy(s.C("id")) }
			return nodeIDs(driver, spec)
		}
		expect(t, "[1 2 4 3 5]")(orderedBy(func(s *entsql.Selector) { sqlgraph.OrderByNeighborsCount(s, toOrders, entsql.OrderDesc()) }))
		expect(t, "[2 5 1 4 3]")(orderedBy(func(s *entsql.Selector) {
			sqlgraph.OrderByNeighborTerms(s, toCompany, entsql.OrderByField("name", entsql.OrderDesc(), entsql.OrderNullsLast()))
		}))
	})
}

func TestEntCountsAndTraversals(t *testing.T) {
	underEnt(t, func(t *testing.T, driver *entsql.Driver) {
		spec := usersWhere(entsql.FieldEQ("age", 30))
		spec.Node.Columns, spec.Unique = nil, true
		expect(t, "2")(sqlgraph.CountNodes(t.Context(), driver, spec))

		users := func() *entsql.Selector { return entsql.Dialect(dialect.MySQL).Select().From(entsql.Table("users")) }
		column := func(s *entsql.Selector, name string) ([]string, error) {
			query, args := s.Select(s.C(name)).OrderBy(s.C(name)).Query()
			return firstColumn(driver.DB().Query(query, args...))
		}
		ofBob, ofActive := *toCompany, *toOrders
		ofBob.From.V, ofActive.From.V = 2, users().Where(entsql.EQ("active", true))
		expect(t, "[Globex]")(column(sqlgraph.Neighbors(dialect.MySQL, &ofBob), "name"))
		expect(t, "[1 2 4]")(column(sqlgraph.SetNeighbors(dialect.MySQL, &ofActive), "id"))

		var rows entsql.Rows
		grouped := users()
		query, args := grouped.Select(grouped.C("age"), entsql.Count("*"), entsql.Sum(grouped.C("id"))).GroupBy(grouped.C("age")).OrderBy("age").Limit(2).Query()
		if err := driver.Query(t.Context(), query, args, &rows); err != nil {
			t.Fatal(err)
		}
		defer rows.Close()
		var groups []struct{ Age, Count, Sum int }
		err := entsql.ScanSlice(rows, &groups)
		expect(t, "[{25 1 2} {30 2 4}]")(groups, err)
	})
}
