package mergetreetest_test

import (
	"database/sql"
	"embed"
	"fmt"
	"log"
	"time"

	"github.com/mergetree/mergetree/mergetreetest"
)

func ExampleOpen() {
	t := newExampleT() // in a test, its *testing.T
	defer t.finish()

	db := mergetreetest.Open(t, `
		CREATE TABLE orders (id UInt64, day Date, total Decimal(9, 2))
		ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id;

		INSERT INTO orders VALUES (1, '2025-01-31', 9.99), (2, '2025-02-01', 25);
		INSERT INTO orders SELECT number + 10, '2025-02-14', 0.5 FROM numbers(100)`)

	var total string
	if err := db.QueryRow("SELECT toString(sum(total)) FROM orders WHERE day >= '2025-02-01'").Scan(&total); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output: 75
}

func ExampleRows() {
	t := newExampleT() // in a test, its *testing.T
	defer t.finish()

	type Visit struct {
		UserID int
		At     time.Time `ch:"time"`
		Tags   []string
	}
	noon := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	db := mergetreetest.Open(t,
		"CREATE TABLE visits (user_id UInt32, time DateTime, tags Array(String), site String DEFAULT 'home') ORDER BY time",
		mergetreetest.Rows("visits", []Visit{{7, noon, []string{"new"}}, {8, noon.Add(time.Hour), nil}}))

	var user int
	var site string
	if err := db.QueryRow("SELECT user_id, site FROM visits WHERE has(tags, 'new')").Scan(&user, &site); err != nil {
		log.Fatal(err)
	}
	fmt.Println(user, site)
	// Output: 7 home
}

func ExampleDir() {
	t := newExampleT() // in a test, its *testing.T
	defer t.finish()

	dir := mergetreetest.Dir(t, "CREATE TABLE t (at DateTime) ORDER BY at; INSERT INTO t VALUES ('2025-07-01 12:00:00')")

	db, err := sql.Open("mergetree", dir+"?session_timezone=Europe/Paris")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	var hour int
	if err := db.QueryRow("SELECT toHour(at) FROM t").Scan(&hour); err != nil {
		log.Fatal(err)
	}
	fmt.Println(hour)
	// Output: 14
}

//go:embed testdata/types.zip
var samples embed.FS

func ExampleOpenFS() {
	t := newExampleT() // in a test, its *testing.T
	defer t.finish()

	db := mergetreetest.OpenFS(t, samples, "testdata/types.zip")

	var rows int
	if err := db.QueryRow("SELECT count() FROM plain").Scan(&rows); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows)
	// Output: 14
}
