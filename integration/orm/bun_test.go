package orm

import (
	"context"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"
)

type bunCompany struct {
	bun.BaseModel `bun:"table:companies,alias:c"`
	ID            int64 `bun:",pk"`
	Name          string
}

type bunUser struct {
	bun.BaseModel           `bun:"table:users,alias:u"`
	ID                      int64 `bun:",pk"`
	Name                    string
	Age                     uint8
	Active, Admin           bool
	CompanyID               *int64
	Company                 *bunCompany `bun:"rel:belongs-to,join:company_id=id"`
	Orders                  []bunOrder  `bun:"rel:has-many,join:id=user_id"`
	Born, CreatedAt, SeenAt time.Time
	DeletedAt               time.Time `bun:",soft_delete,nullzero"`
}

func (u bunUser) String() string { return fmt.Sprint(u.ID) }

type bunOrder struct {
	bun.BaseModel `bun:"table:orders,alias:o"`
	ID            int `bun:",pk"`
	UserID        int64
	User          *bunUser `bun:"rel:belongs-to,join:user_id=id"`
	Amount        float64
	Status        string
}

func underBun(t *testing.T, test func(t *testing.T, db *bun.DB)) {
	underEach(t, func(t *testing.T, db *sql.DB) { test(t, bun.NewDB(db, mysqldialect.New())) },
		"dialect=mysql", "widen_integers=1&join_use_nulls=1&union_default_mode=DISTINCT")
}

func scan[T any](query *bun.SelectQuery) (found []T, err error) {
	err = query.Scan(context.Background(), &found)
	return found, err
}

func TestBunFilters(t *testing.T) {
	underBun(t, func(t *testing.T, db *bun.DB) {
		users := func() *bun.SelectQuery { return db.NewSelect().Model((*bunUser)(nil)).Order("u.id") }
		noon := annBorn.Add(12 * time.Hour)
		for query, want := range map[*bun.SelectQuery]string{
			users().Limit(2).Offset(1):                            "[2 3]",
			users().Offset(3):                                     "[4]",
			users().WhereDeleted():                                "[5]",
			users().Where("id IN (?)", bun.List([]int{1, 4})):     "[1 4]",
			users().Where("id IN (?)", bun.List([]int{})):         "[]",
			users().Where("name = ?", awkwardName):                "[3]",
			users().Where("name = ?", []byte("ann")):              "[1]",
			users().Where("active = ? AND admin = ?", true, true): "[1]",
			users().Where("seen_at = ?", annSeen):                 "[1]",
			users().Where("created_at = ?", annSeen):              "[1]",
			users().Where("born = ?", annBorn):                    "[1]",
			users().Where("born = ?", noon):                       "[]",
			users().Where("born < ?", noon):                       "[1 4]",
			users().Where("born >= ?", noon):                      "[2 3]",
			users().For("UPDATE"):                                 "[1 2 3 4]",

			users().Where("born IN (?)", bun.List([]time.Time{annBorn, annSeen})):                                           "[1]",
			users().Where("born IN (?)", bun.List([]time.Time{noon, annSeen})):                                              "[]",
			users().Where("seen_at IN (?)", bun.List([]time.Time{annBorn, annSeen})):                                        "[1]",
			users().Where("age > (?)", db.NewSelect().Table("users").ColumnExpr("AVG(age)")):                                "[4]",
			users().Join("JOIN orders AS o").JoinOn("o.user_id = u.id").JoinOn("o.status = ?", "open"):                      "[1]",
			users().With("big", db.NewSelect().Table("orders").Where("amount > 50")).Join("JOIN big ON big.user_id = u.id"): "[4]",
		} {
			if got, err := scan[bunUser](query); err != nil || fmt.Sprint(got) != want {
				t.Errorf("%s: got %v, %v; want %s", query, got, err, want)
			}
		}
	})
}

func TestBunCountsAndUnions(t *testing.T) {
	underBun(t, func(t *testing.T, db *bun.DB) {
		users := func() *bun.SelectQuery { return db.NewSelect().Model((*bunUser)(nil)) }
		expect(t, "4")(users().Count(t.Context()))
		expect(t, "1")(users().Column("age").Group("age").Having("count(*) > ?", 1).Count(t.Context()))
		expect(t, "true")(users().Where("age = 41").Exists(t.Context()))
		expect(t, "false")(users().Where("age = 52").Exists(t.Context()))
		expect(t, "4")(users().Limit(1).ScanAndCount(t.Context(), &[]bunUser{}))
		age := func(id int) *bun.SelectQuery { return users().Column("age").Where("id = ?", id) }
		expect(t, "[30]")(scan[int](age(1).Union(age(3))))
		expect(t, "[30 30]")(scan[int](age(1).UnionAll(age(3))))
		expect(t, "[map[id:1 name:Acme]]")(scan[map[string]any](db.NewSelect().Table("companies").Where("id = 1")))
	})
}

func TestBunRelations(t *testing.T) {
	underBun(t, func(t *testing.T, db *bun.DB) {
		var users []bunUser
		if err := db.NewSelect().Model(&users).Relation("Company").Relation("Orders").Order("u.id").Scan(t.Context()); err != nil {
			t.Fatal(err)
		}
		ann := users[0]
		expect(t, "[ann 30 true true Acme 2 true]")([]any{ann.Name, ann.Age, ann.Admin, ann.SeenAt.Equal(annSeen), ann.Company.Name, len(ann.Orders), users[2].Company == nil}, nil)
	})
}

func TestBunJoinOfThreeTables(t *testing.T) {
	order := bunOrder{ID: 3}
	if err := bun.NewDB(open(t, "dialect=mysql"), mysqldialect.New()).NewSelect().Model(&order).Relation("User.Company").WherePK().Scan(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, "[5.25 Bob Globex]")([]any{order.Amount, order.User.Name, order.User.Company.Name}, nil)
}

func TestBunNestedTransactions(t *testing.T) {
	underBun(t, func(t *testing.T, db *bun.DB) {
		var orders int64
		err := db.RunInTx(t.Context(), nil, func(ctx context.Context, tx bun.Tx) error {
			undone, err := tx.BeginTx(ctx, nil)
			if err != nil {
				return err
			}
			if err := undone.Rollback(); err != nil {
				return err
			}
			return tx.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
				return tx.NewRaw("SELECT count(*) FROM orders").Scan(ctx, &orders)
			})
		})
		expect(t, "4")(orders, err)
	})
}

func TestBunNeedsWideIntegers(t *testing.T) {
	_, err := scan[bunOrder](bun.NewDB(open(t, "dialect=clickhouse"), mysqldialect.New()).NewSelect().Model((*bunOrder)(nil)))
	expectError(t, err, "int32")
}
