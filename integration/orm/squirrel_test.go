package orm

import (
	"database/sql"
	"fmt"
	"testing"

	sq "github.com/Masterminds/squirrel"
)

func TestSquirrel(t *testing.T) {
	underEach(t, func(t *testing.T, db *sql.DB) {
		cache := sq.NewStmtCache(db)
		defer func() {
			if err := cache.Clear(); err != nil {
				t.Error(err)
			}
		}()
		users := sq.Select("id").From("users").OrderBy("id")
		for _, c := range []struct {
			query sq.SelectBuilder
			want  string
		}{
			{users.Where(sq.Eq{"id": []int{1, 3, 4}, "company_id": nil}), "[3]"},
			{users.Where(sq.Eq{"id": []int{}}), "[]"},
			{users.Where(sq.NotEq{"id": []int{}}).Limit(2).Offset(1), "[2 3]"},
			{users.Offset(4), "[5]"},
			{users.Where(sq.Or{sq.ILike{"name": "b%"}, sq.And{sq.Gt{"age": 30}, sq.NotLike{"name": "e%"}}}), "[2 4]"},
			{users.Where(sq.GtOrEq{"seen_at": annSeen}).Limit(2), "[1 3]"},
			{users.Where(sq.Eq{"age": 30}).Suffix("FOR UPDATE"), "[1 3]"},
			{sq.Select().Column(sq.Case("age").When("25", "'young'").Else(sq.Expr("?", "old"))).From("users").OrderBy("id").Limit(2), "[old young]"},
			{sq.Select("max(id)").FromSelect(users.Where(sq.Lt{"age": 40}), "t"), "[3]"},
			{sq.Select("u.name").From("users u").Join("orders o ON o.user_id = u.id AND o.amount > ?", 6).GroupBy("u.name").Having("count(*) > ?", 1), "[ann]"},
		} {
			for _, query := range []sq.SelectBuilder{c.query.RunWith(db), c.query.RunWith(cache), c.query.RunWith(db).PlaceholderFormat(sq.Dollar)} {
				if got, err := firstColumn(query.Query()); err != nil || fmt.Sprint(got) != c.want {
					text, _ := query.MustSql()
					t.Errorf("%s: got %v, %v; want %s", text, got, err, c.want)
				}
			}
		}
	}, "dialect=clickhouse", "dialect=mysql")
}
