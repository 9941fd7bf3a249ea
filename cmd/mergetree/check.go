package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
)

const damagedMark = "DAMAGED"

func (a *app) check(ctx context.Context, args []string) error {
	dsn, names, err := parseArguments(flag.NewFlagSet("check", flag.ContinueOnError), args)
	if err != nil {
		return err
	}
	db, err := a.openWithProgress(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.close()
	tables, err := db.tables(ctx, names)
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		return errors.New("there is no MergeTree table to check")
	}
	failed, advice := 0, ""
	for _, t := range tables {
		report, passed := a.checkTable(ctx, db, t)
		if fmt.Fprint(a.Out, report); !passed {
			failed++
		}
		if strings.HasPrefix(report, damagedMark) {
			advice = "; with ?salvage=1, a query reads what is left"
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed the check%s", failed, counted(len(tables), "table"), advice)
	}
	return nil
}

func (a *app) checkTable(ctx context.Context, db *database, t table) (report string, passed bool) {
	defer a.Status("")
	parts, err := db.texts(a.withProgress(ctx, t.String()+" "), "CHECK TABLE "+t.quoted())
	if err != nil {
		return fmt.Sprintf("FAILED  %s: %v\n", t, err), false
	}
	var faults []string
	for _, row := range parts {
		if name, isPassed, message := row[0], row[1], row[2]; isPassed != "1" {
			faults = append(faults, fmt.Sprintf("        %s: %s\n", name, message))
		}
	}
	if len(faults) == 0 {
		return fmt.Sprintf("ok      %s: %s\n", t, counted(len(parts), "part")), true
	}
	return fmt.Sprintf("%s %s: %d of %s\n%s", damagedMark, t, len(faults), counted(len(parts), "part"), strings.Join(faults, "")), false
}
