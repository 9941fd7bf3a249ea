package native_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergetree/mergetree/native"
)

func ExampleOpen() {
	conn, err := native.Open("../testdata/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	var users []struct {
		ID    uint32 `ch:"id"`
		Email string `ch:"email"`
	}
	err = conn.Select(context.Background(), &users, "SELECT id, email FROM users WHERE id IN @ids ORDER BY id", clickhouse.Named("ids", []int{7, 9}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(users)
	// Output: [{7 user_7@example.com} {9 user_9@example.com}]
}
