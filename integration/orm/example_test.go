package orm_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	sq "github.com/Masterminds/squirrel"
	"github.com/jmoiron/sqlx"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"
	"gorm.io/driver/clickhouse"
	"gorm.io/gorm"

	_ "github.com/mergetree/mergetree"
)

const shop = "../../testdata/shop"

type Product struct {
	ID   int
	Name string
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example_sqlx() {
	db, err := sqlx.Connect("mergetree", shop)
	check(err)
	defer db.Close()

	var products []Product
	check(db.Select(&products, "SELECT id, name FROM products WHERE id IN ? ORDER BY id", []int{1, 6}))
	fmt.Println(products)
	// Output: [{1 Black kettle} {6 White mug}]
}

func Example_gorm() {
	conn, err := sql.Open("mergetree", shop+"?join_use_nulls=1")
	check(err)
	defer conn.Close()
	db, err := gorm.Open(clickhouse.New(clickhouse.Config{Conn: conn}))
	check(err)

	var product Product
	check(db.First(&product, "category = ?", "outdoors").Error)
	fmt.Println(product)
	// Output: {25 Black backpack}
}

func Example_bun() {
	conn, err := sql.Open("mergetree", shop+"?dialect=mysql")
	check(err)
	db := bun.NewDB(conn, mysqldialect.New())
	defer db.Close()

	var products []Product
	check(db.NewSelect().Model(&products).Order("price DESC").Limit(2).Scan(context.Background()))
	fmt.Println(products)
	// Output: [{32 Red tent} {31 Green tent}]
}

func Example_ent() {
	conn, err := sql.Open("mergetree", shop+"?dialect=mysql")
	check(err)
	driver := entsql.OpenDB(dialect.MySQL, conn) // a generated client takes it as ent.Driver(driver)
	defer driver.Close()

	query, args := entsql.Dialect(dialect.MySQL).Select("id", "name").From(entsql.Table("products")).
		Where(entsql.EqualFold("name", "RED MUG")).Query()
	var rows entsql.Rows
	check(driver.Query(context.Background(), query, args, &rows))
	defer rows.Close()
	var products []Product
	check(entsql.ScanSlice(rows, &products))
	fmt.Println(products)
	// Output: [{8 Red mug}]
}

func Example_squirrel() {
	db, err := sql.Open("mergetree", shop)
	check(err)
	defer db.Close()

	var products int
	check(sq.Select("count()").From("products").Where(sq.Eq{"category": []string{"kitchen", "office"}}).RunWith(db).Scan(&products))
	fmt.Println(products)
	// Output: 24
}
