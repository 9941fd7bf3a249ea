package mergetree_test

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"log"

	"github.com/mergetree/mergetree"
)

func Example() {
	db, err := sql.Open("mergetree", "testdata/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	rows, err := db.Query("SELECT name, price FROM products WHERE category = ? ORDER BY price DESC LIMIT 2", "kitchen")
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		var price float64
		if err := rows.Scan(&name, &price); err != nil {
			log.Fatal(err)
		}
		fmt.Println(name, price)
	}
	if err := rows.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Red skillet 47.99
	// Green skillet 46.99
}

// Without all:, go:embed would leave out files such as _row_exists.bin.
//
//go:embed all:testdata/shop
var embedded embed.FS

func ExampleNewConnector() {
	connector, err := mergetree.NewConnector(mergetree.Config{FS: embedded, Path: "testdata/shop"})
	if err != nil {
		log.Fatal(err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()

	var orders int
	if err := db.QueryRow("SELECT count() FROM orders").Scan(&orders); err != nil {
		log.Fatal(err)
	}
	fmt.Println(orders)
	// Output: 2000
}

func ExampleWithStats() {
	db, err := sql.Open("mergetree", "testdata/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var stats mergetree.Stats
	var email string
	ctx := mergetree.WithStats(context.Background(), &stats)
	if err := db.QueryRowContext(ctx, "SELECT email FROM users WHERE id = 100").Scan(&email); err != nil {
		log.Fatal(err)
	}
	fmt.Println(email, "from", stats.RowsRead, "rows")
	for _, index := range stats.Indexes {
		fmt.Println(index.Index, "left", index.GranulesAfter, "of", index.GranulesBefore, "granules")
	}
	// Output:
	// user_100@example.com from 64 rows
	// primary key left 1 of 3 granules
}
