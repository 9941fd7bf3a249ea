package differential

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/testkit/golden"
)

const resultFormat = "TSVWithNamesAndTypes"

// A verdict is what became of a query.
type verdict string

const (
	agreed        verdict = "agreed"
	agreedPlainly verdict = "agreed once ClickHouse's optimizer was off"
	unanswered    verdict = "refused by ClickHouse"
	needsCast     verdict = "refused here for the types of a set"
	wrongRows     verdict = "wrong rows"
	wrongTypes    verdict = "wrong types"
	refused       verdict = "refused here"
	crashed       verdict = "internal error"
)

// A round is a database of random tables, open in both engines.
type round struct {
	author
	reference *reference
	database  string
	script    []string
	source    *session.Instance
}

func startRound(r *reference, seed uint64) (*round, error) {
	round := &round{author: author{dice: newDice(seed)}, reference: r, database: fmt.Sprint("seed", seed)}
	zone, err := calendar.LoadZone(round.choose("UTC|UTC|" + zones))
	if err == nil {
		err = r.exec(fmt.Sprintf("CREATE DATABASE %s; USE %[1]s", round.database))
	}
	if err != nil {
		return nil, err
	}
	for i, name := range []string{"a", "b"} {
		if round.tables[i], err = buildTable(round.dice, name, zone.Name(), round.execute); err != nil {
			return nil, err
		}
	}
	options := session.Options{Catalog: catalog.Config{Path: r.dir}, Database: round.database, Settings: settings.Defaults()}
	options.Settings.MinRowsForConcurrentRead = pick(round.dice, []int64{1, 50, options.Settings.MinRowsForConcurrentRead})
	options.Settings.MaxThreads = round.between(1, 4)
	if round.oneIn(2) || zone != calendar.UTC || round.tables[0].moved || round.tables[1].moved {
		options.Settings.WriterZone, options.Settings.SessionZone = zone, zone
	}
	round.source, err = session.Open(context.Background(), options)
	return round, err
}

func (r *round) execute(statement string) bool {
	if r.reference.exec(statement) != nil {
		return false
	}
	r.script = append(r.script, statement+";")
	return true
}

// drop removes the round's tables.
func (r *round) drop() error { return r.reference.exec("DROP DATABASE " + r.database + " SYNC") }

func (r *round) ask(ctx context.Context, sql string) ([]byte, error) {
	s := r.source.NewSession(context.Background())
	parsed, err := s.Parse(sql)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = s.Show(ctx, session.Statement{Parsed: parsed}, func(h session.Header) (session.Writer, error) {
		return format.New(resultFormat, &out, h.Names, h.Types, h.Options)
	})
	return out.Bytes(), err
}

// wellTypedCall returns a call of one of the functions that this engine answers, or crashes on.
func (r *round) wellTypedCall(ctx context.Context, functions []*function.Def) query {
	for {
		def := pick(r.dice, functions)
		for range 40 {
			q := r.call(def)
			if _, err := r.ask(ctx, q.String()); err == nil || isCrash(err) {
				return q
			}
		}
	}
}

func isCrash(err error) bool { return err != nil && strings.Contains(err.Error(), "internal error") }

// judge runs a query in both engines. The error describes a fault, or why ClickHouse refused.
func (r *round) judge(ctx context.Context, q query) (verdict, error) {
	sql := q.String()
	got, err := r.ask(ctx, sql)
	if isCrash(err) {
		return crashed, err
	}
	if errors.Is(err, errs.ErrUnsupported) && strings.Contains(err.Error(), "cast one to the other") {
		return needsCast, nil
	}
	want, referenceErr := r.reference.Query(sql, resultFormat)
	if referenceErr != nil {
		return unanswered, referenceErr
	}
	var difference error
	if err == nil {
		if difference = compare(got, want, q.ordered); difference == nil {
			return agreed, nil
		}
	}
	plain, referenceErr := r.reference.askPlainly(sql)
	switch {
	case referenceErr != nil:
		return unanswered, referenceErr
	case err != nil:
		return refused, err
	case compare(got, plain, q.ordered) == nil:
		return agreedPlainly, nil
	case strings.HasPrefix(difference.Error(), "names and types"):
		return wrongTypes, difference
	}
	return wrongRows, difference
}

// label is another name for a type, which ClickHouse keeps through more functions than we do.
var label = regexp.MustCompile(`SimpleAggregateFunction\(max, (\w+)\)`)

func compare(got, want []byte, ordered bool) error {
	got, want = label.ReplaceAll(got, []byte("$1")), label.ReplaceAll(want, []byte("$1"))
	lines := strings.Split(strings.TrimSuffix(string(want), "\n"), "\n")
	c := golden.Case{Unordered: !ordered, Answer: &golden.Answer{Lines: lines}}
	return c.Compare(got, nil)
}

// mostShrinkSteps bounds the time that one fault takes.
const mostShrinkSteps = 60

// shrink makes a failed query smaller, and returns the fault of what is left.
func (r *round) shrink(ctx context.Context, q query, v verdict, fault error) error {
	steps := 0
	q.shrink(func() bool {
		if steps++; steps > mostShrinkSteps {
			return false
		}
		again, err := r.judge(ctx, q)
		if again == v {
			fault = err
		}
		return again == v
	})
	return errors.Join(errors.New(q.String()), fault)
}
