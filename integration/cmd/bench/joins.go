package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// sixTables has a place for its list of tables.
const sixTables = `SELECT region, vehicle, sum(fee) FROM %s
	WHERE on_day = day_id AND depot = depot_id AND courier = courier_id AND sender = sender_id AND home = home_id
	AND year = 2022 AND trade = 'trade 7' AND floor > 8 GROUP BY region, vehicle ORDER BY region, vehicle`

var starTables = []string{"deliveries", "days", "depots", "couriers", "senders", "homes"}

// largeJoin has a build side of two million rows with a string each.
const largeJoin = "SELECT count(), max(town), sum(grams) FROM deliveries JOIN homes ON home = home_id"

var joinQueries = []query{
	{name: "six tables", sql: fmt.Sprintf(sixTables, strings.Join(starTables, ", "))},
	{name: "large join", sql: largeJoin},
	{name: "groups by a dimension", sql: "SELECT trade, count(), sum(grams) FROM senders JOIN deliveries ON sender = sender_id GROUP BY trade ORDER BY trade"},
	{name: "outer join", sql: "SELECT hired, count(delivery_id) FROM couriers LEFT JOIN deliveries ON courier = courier_id AND grams > 29000 GROUP BY hired ORDER BY hired"},
	{name: "NOT EXISTS", sql: "SELECT count() FROM homes WHERE floor = 0 AND NOT EXISTS (SELECT 1 FROM deliveries WHERE home = home_id)"},
	{name: "correlated average", sql: `SELECT count() FROM deliveries AS d JOIN senders ON sender = sender_id
		WHERE trade = 'trade 3' AND grams > (SELECT 1.9 * avg(grams) FROM deliveries WHERE sender = d.sender)`},
	{name: "named query used twice", sql: `WITH monthly AS (SELECT depot, year * 12 + month AS m, sum(grams) AS total FROM deliveries JOIN days ON on_day = day_id GROUP BY ALL)
		SELECT count() FROM monthly AS a JOIN monthly AS b ON a.depot = b.depot AND a.m = b.m + 1 WHERE a.total > b.total`},
}

func (c *contest) reportJoins() error {
	if _, err := c.reportTimes(joinQueries); err != nil {
		return err
	}
	var orders []entry
	for seed := range uint64(8) {
		tables := slices.Clone(starTables)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(tables), func(i, j int) { tables[i], tables[j] = tables[j], tables[i] })
		orders = append(orders, entry{c.ours, fmt.Sprintf(sixTables, strings.Join(tables, ", "))})
	}
	shuffled, err := c.race(true, orders...)
	if err != nil {
		return err
	}
	threads, err := c.scale(trial{1, largeJoin}, trial{2, largeJoin})
	if err != nil {
		return err
	}
	heading("Joins", "Ratio")
	fmt.Printf("| six tables: the slowest of eight orders of FROM over the fastest | %.2f |\n", ratio(slices.Max(shuffled), slices.Min(shuffled)))
	fmt.Printf("| large join: one thread over two | %.2f |\n", ratio(threads[0], threads[1]))
	return nil
}
