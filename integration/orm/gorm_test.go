package orm

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/driver/clickhouse"
	"gorm.io/driver/mysql"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/mergetree/mergetree"
)

type Company struct {
	ID   uint
	Name string
}

type User struct {
	ID                      uint
	Name                    string
	Age                     int
	Active, Admin           bool
	CompanyID               *uint
	Company                 *Company
	Orders                  []Order
	Born, CreatedAt, SeenAt time.Time
	DeletedAt               gorm.DeletedAt
}

func (u User) String() string { return fmt.Sprint(u.ID) }

type Order struct {
	ID     int
	UserID uint
	User   *User
	Amount decimal.Decimal
	Status string
}

func openGORM(t *testing.T, dialector gorm.Dialector) *gorm.DB {
	t.Helper()
	db, err := gorm.Open(dialector, &gorm.Config{Logger: logger.Discard})
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func underEachDialector(t *testing.T, test func(t *testing.T, db *gorm.DB)) {
	t.Run("ClickHouse", func(t *testing.T) {
		test(t, openGORM(t, clickhouse.New(clickhouse.Config{Conn: open(t, "join_use_nulls=1")})))
	})
	t.Run("MySQL", func(t *testing.T) {
		test(t, openGORM(t, mysql.New(mysql.Config{Conn: open(t, "dialect=mysql")})))
	})
}

func find[T any](query *gorm.DB) (found []T, err error) {
	err = query.Find(&found).Error
	return found, err
}

func count(query *gorm.DB) (n int64, err error) {
	err = query.Count(&n).Error
	return n, err
}

func TestGORMFirst(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		var ann, last User
		err := db.First(&ann, 1).Error
		expect(t, "[ann 30 true true true true false]")([]any{ann.Name, ann.Age, ann.Active, ann.Admin, ann.Born.Equal(annBorn), ann.SeenAt.Equal(annSeen), ann.DeletedAt.Valid}, err)
		if err := db.First(&User{}, 5).Error; !errors.Is(err, gorm.ErrRecordNotFound) {
			t.Errorf("a deleted user gave %v", err)
		}
		err = db.Unscoped().Last(&last).Error
		expect(t, "[eve true]")([]any{last.Name, last.DeletedAt.Valid}, err)
		var row map[string]any
		err = db.Table("orders").Order("id").Take(&row).Error
		expect(t, "map[amount:10.5 id:1 status:paid user_id:1]")(row, err)
	})
}

func TestGORMFilters(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		for _, c := range []struct {
			query *gorm.DB
			want  string
		}{
			{db.Limit(2).Offset(1), "[2 3]"},
			{db.Offset(3), "[4]"},
			{db.Where("id IN ?", []int{1, 4}), "[1 4]"},
			{db.Not(map[string]any{"id": []int{1, 4}}), "[2 3]"},
			{db.Where("(name, age) IN ?", [][]any{{"ann", 30}, {"dee", 1}}), "[1]"},
			{db.Where("(name, age) IN ?", [][]any{{"ann", 30}}), "[1]"},
			{db.Where("id IN ?", []int{}), "[]"},
			{db.Where(&User{Name: awkwardName, Active: true}), "[3]"},
			{db.Where(map[string]any{"company_id": nil}), "[3]"},
			{db.Where("active").Not("age = ?", 30), "[4]"},
			{db.Where("age BETWEEN ? AND ?", 26, 40).Or("name ILIKE ?", "bo%"), "[1 2 3]"},
			{db.Where("name = @n OR age = @a", sql.Named("n", "ann"), sql.Named("a", 25)), "[1 2]"},
			{db.Where("CASE age WHEN 25 THEN 1 ELSE 0 END = ?", 1), "[2]"},
			{db.Where("age > (?)", db.Table("users").Select("AVG(age)")), "[4]"},
			{db.Where("id IN (?)", db.Table("orders").Select("user_id").Where("amount > ?", decimal.New(105, -1))), "[1 4]"},
			{db.Table("(?) AS users", db.Model(&User{}).Where("age = ?", 30)), "[1 3]"},
			{db.Where("seen_at = ?", annSeen), "[1]"},
			{db.Where("created_at = ?", annSeen), "[1]"},
			{db.Where("born = ?", annBorn), "[1]"},
			{db.Order("company_id DESC NULLS LAST"), "[2 1 4 3]"},
			{db.Clauses(clause.Locking{Strength: "UPDATE"}), "[1 2 3 4]"},
			{db.Clauses(clause.Locking{Strength: "SHARE", Table: clause.Table{Name: clause.CurrentTable}, Options: "NOWAIT"}), "[1 2 3 4]"},
			{db.Clauses(clause.Locking{Strength: "UPDATE", Options: "SKIP LOCKED"}), "[1 2 3 4]"},
			{db.Joins("JOIN orders o ON o.user_id = users.id AND o.status = ?", "open"), "[1]"},
			{db.Joins("JOIN (?) s ON (s.user_id = users.id)", db.Table("orders").Select("user_id, count(*) AS n").Group("user_id")).Where("s.n = 1"), "[2 4]"},
			{db.Session(&gorm.Session{PrepareStmt: true}).Where("age = ?", 30), "[1 3]"},
		} {
			query := c.query.Order("users.id").Session(&gorm.Session{})
			if got, err := find[User](query); err != nil || fmt.Sprint(got) != c.want {
				t.Errorf("%s: got %v, %v; want %s", query.ToSQL(func(tx *gorm.DB) *gorm.DB { return tx.Find(&got) }), got, err, c.want)
			}
		}
		shuffled, err := find[uint](db.Model(&User{}).Select("id").Order("RAND()"))
		expect(t, "[1 2 3 4]")(slices.Sorted(slices.Values(shuffled)), err)
		var page []User
		var pages []string
		err = db.FindInBatches(&page, 3, func(*gorm.DB, int) error { pages = append(pages, fmt.Sprint(page)); return nil }).Error
		expect(t, "[[1 2 3] [4]]")(pages, err)
	})
}

func TestGORMAggregates(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		expect(t, "4")(count(db.Model(&User{})))
		expect(t, "3")(count(db.Model(&User{}).Distinct("age")))
		expect(t, "3")(count(db.Model(&User{}).Group("age")))
		var ages []int
		err := db.Model(&User{}).Distinct().Order("age").Pluck("age", &ages).Error
		expect(t, "[25 30 41]")(ages, err)
		type spending struct {
			UserID uint
			Total  float64
		}
		expect(t, "[{4 100} {1 30.5}]")(find[spending](
			db.Model(&Order{}).Select("user_id, sum(amount) AS total").Group("user_id").Having("sum(amount) > ?", 6).Order("total DESC")))
		expect(t, "[true]")(find[bool](db.Raw("SELECT EXISTS (?)", db.Model(&User{}).Where("age > ?", 40))))
	})
}

func TestGORMRelations(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		for _, query := range []*gorm.DB{db.Preload("Company"), db.Joins("Company")} {
			users, err := find[User](query.Preload("Orders").Order("users.id"))
			var got []string
			for _, u := range users {
				got = append(got, fmt.Sprintf("%s %v %d", u.Name, u.Company, len(u.Orders)))
			}
			expect(t, `[ann &{1 Acme} 2 Bob &{2 Globex} 1 o'x\y <nil> 0 dee &{1 Acme} 1]`)(got, err)
		}
		expect(t, "[2]")(find[User](db.InnerJoins("Company", db.Where(&Company{Name: "Globex"}))))
		expect(t, "2")(db.Model(&User{ID: 1}).Association("Orders").Count(), nil)
	})
}

// ClickHouse names the clashing columns of three tables orders.id and so on, which no field matches.
func TestGORMJoinOfThreeTables(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		var order Order
		if err := db.Joins("User").Joins("User.Company").First(&order, 3).Error; err != nil {
			t.Fatal(err)
		}
		want := map[string]string{"clickhouse": "[0 Bob Globex]", "mysql": "[3 Bob Globex]"}[db.Name()]
		expect(t, want)([]any{order.ID, order.User.Name, order.User.Company.Name}, nil)
		var aliased Order
		err := db.Select("orders.id AS id").Joins("User").Joins("User.Company").First(&aliased, 3).Error
		expect(t, "3")(aliased.ID, err)
	})
}

func TestGORMTransactions(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		err := db.Transaction(func(tx *gorm.DB) error {
			if db.Name() == "mysql" { // the other dialector has no savepoints
				expectError(t, tx.Transaction(func(*gorm.DB) error { return errors.New("undone") }), "undone")
			}
			expect(t, "4")(count(tx.Model(&Order{})))
			return nil
		}, &sql.TxOptions{Isolation: sql.LevelReadCommitted, ReadOnly: true})
		if err != nil {
			t.Error(err)
		}
		if err := db.Create(&Company{ID: 3, Name: "Initech"}).Error; !errors.Is(err, mergetree.ErrReadOnly) {
			t.Errorf("Create gave %v", err)
		}
	})
}

func TestGORMMigrator(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		m := db.Migrator()
		expect(t, "default")(m.CurrentDatabase(), nil)
		expect(t, "[true false]")([]bool{m.HasTable(&User{}), m.HasTable("absent")}, nil)
		expect(t, "[true false]")([]bool{m.HasColumn(&User{}, "Age"), m.HasColumn(&User{}, "absent")}, nil)
		expect(t, "[true false]")([]bool{m.HasIndex(&User{}, "by_name"), m.HasIndex(&User{}, "absent")}, nil)
		tables, err := m.GetTables()
		slices.Sort(tables)
		expect(t, map[string]string{"clickhouse": "[companies orders users]", "mysql": "[adults companies orders users]"}[db.Name()])(tables, err)

		columns, err := m.ColumnTypes(&User{})
		if err != nil || len(columns) != 10 {
			t.Fatalf("got %d columns, %v", len(columns), err)
		}
		isKey, _ := columns[0].PrimaryKey()
		comment, _ := columns[1].Comment()
		fallback, _ := columns[2].DefaultValue()
		ageIsNullable, _ := columns[2].Nullable()
		companyIsNullable, _ := columns[5].Nullable()
		expect(t, "[id UInt32 true as signed up 18 false true]")(
			[]any{columns[0].Name(), columns[0].DatabaseTypeName(), isKey, comment, fallback, ageIsNullable, companyIsNullable}, nil)
	})
}

func TestGORMIsRefusedWhatClickHouseRefuses(t *testing.T) {
	underEachDialector(t, func(t *testing.T, db *gorm.DB) {
		expectError(t, db.Group("age").Find(&[]User{}).Error, "GROUP BY")
		expectError(t, db.Select("sum(amount) AS amount").Where("amount > ?", 1).Find(&[]Order{}).Error, "WHERE")
		expectError(t, db.Raw("SELECT * FROM users FINAL").Find(&[]User{}).Error, "FINAL")
	})
}
